package io.github.handrail.contract;

import static io.github.handrail.contract.Rig.swallow;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.Result;
import io.github.handrail.contract.Rig.Op;
import io.github.handrail.contract.Rig.Work;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** SQLite has one writer, and can drop out of a transaction without telling its driver. */
public interface SqliteContract {
  @Test
  default void queuesWritersThatReadFirst(Rig rig) throws Exception {
    Dialect.setLockTimeout(rig, 50_000);
    Op op =
        rig.handler()
            .returns(
                (id, ctx) -> {
                  long balance = rig.query(ctx, "select balance from accounts where id = 1").get(0);
                  rig.update(
                      ctx, "update accounts set balance = " + (balance + 1) + " where id = 1");
                  return Result.ok();
                })
            .register();
    Callable<List<Result<Void>>> writer = () -> IntStream.range(0, 25).mapToObj(op::call).toList();

    for (var running : Stream.generate(() -> Background.start(writer)).limit(4).toList()) {
      running.join().forEach(Rig::assertSuccess);
    }

    assertThat(rig.db.longs("select balance from accounts where id = 1")).containsExactly(100L);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  default void writesNothingAfterAConflictClauseRolledTheTransactionBack(boolean nested, Rig rig) {
    rig.usePoolOfOne();
    Work rollsBack = ctx -> rig.update(ctx, "insert or rollback into accounts values (1, 0)");
    Op inner = rig.handler().insertsId().does(rollsBack).register();

    Result<Void> result =
        rig.handler()
            .insertsId()
            .does(
                ctx -> {
                  swallow(
                      () -> {
                        if (nested) {
                          inner.call(2);
                        } else {
                          rollsBack.run(ctx);
                        }
                      });
                  swallow(() -> rig.insert(ctx, 3));
                })
            .call(1);

    rig.assertRolledBack(result, "UNIQUE_VIOLATION");
    rig.assertRolledBack(
        rig.handler().insertsId().returns((id, ctx) -> Result.conflict()).call(4), "CONFLICT");
    rig.assertCommitted(rig.handler().insertsId().call(5), 5);
  }

  @Test
  default void commitsWhileAWriteHasRowsLeftToReturn(Rig rig) {
    Result<Void> result =
        rig.handler()
            .insertsId()
            .does(
                ctx ->
                    ctx.connection()
                        .prepareStatement("update accounts set balance = 5 returning id")
                        .executeQuery()
                        .next())
            .call(1);

    rig.assertCommitted(result, 1);
    assertThat(rig.db.longs("select balance from accounts")).containsOnly(5L);
  }

  @Test
  default void allowsATriggerBody(Rig rig) {
    Result<Void> result =
        rig.handler()
            .insertsId()
            .does(
                ctx -> {
                  rig.update(
                      ctx,
                      "create trigger audit after insert on people begin delete from items; end");
                  rig.update(ctx, "drop trigger audit");
                })
            .call(1);

    rig.assertCommitted(result, 1);
  }

  @Test
  default void reportsAnOversizedValue(Rig rig) {
    rig.assertRolledBack(
        rig.handler()
            .insertsId()
            .does(ctx -> rig.query(ctx, "select length(zeroblob(2000000000))"))
            .call(1),
        "VALUE_OUT_OF_RANGE");
  }

  @Test
  default void rollsBackWhenAWriteThatReturnsRowsBreaksAForeignKey(Rig rig) {
    String orphan = "insert into people values ('new', 1, 9) returning age";

    Result<Void> result =
        rig.handler()
            .insertsId()
            .does(ctx -> ctx.connection().prepareStatement(orphan).executeQuery().next())
            .call(1);

    rig.assertRolledBack(result, "FOREIGN_KEY_VIOLATION");
  }
}
