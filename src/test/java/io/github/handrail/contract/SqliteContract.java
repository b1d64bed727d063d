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
        rig.register(
            rig.bare(
                (id, ctx) -> {
                  long balance = rig.query(ctx, "select balance from accounts where id = 1").get(0);
                  rig.update(
                      ctx, "update accounts set balance = " + (balance + 1) + " where id = 1");
                  return Result.ok();
                }));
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
    Op inner = rig.mutation(rollsBack);

    Result<Void> result =
        rig.call(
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
            });

    rig.assertRolledBack(result, "UNIQUE_VIOLATION");
    rig.assertRolledBack(rig.failingMutation().call(4), "CONFLICT");
    rig.assertCommitted(rig.mutation().call(5), 5);
  }

  @Test
  default void commitsWhileAWriteHasRowsLeftToReturn(Rig rig) {
    Result<Void> result =
        rig.call(
            ctx ->
                ctx.connection()
                    .prepareStatement("update accounts set balance = 5 returning id")
                    .executeQuery()
                    .next());

    rig.assertCommitted(result, 1);
    assertThat(rig.db.longs("select balance from accounts")).containsOnly(5L);
  }

  @Test
  default void allowsATriggerBody(Rig rig) {
    Result<Void> result =
        rig.call(
            ctx -> {
              rig.update(
                  ctx, "create trigger audit after insert on people begin delete from items; end");
              rig.update(ctx, "drop trigger audit");
            });

    rig.assertCommitted(result, 1);
  }

  @Test
  default void reportsAnOversizedValue(Rig rig) {
    rig.assertRolledBack(
        rig.call(ctx -> rig.query(ctx, "select length(zeroblob(2000000000))")),
        "VALUE_OUT_OF_RANGE");
  }

  @Test
  default void rollsBackWhenAWriteThatReturnsRowsBreaksAForeignKey(Rig rig) {
    String orphan = "insert into people values ('new', 1, 9) returning age";

    Result<Void> result =
        rig.call(ctx -> ctx.connection().prepareStatement(orphan).executeQuery().next());

    rig.assertRolledBack(result, "FOREIGN_KEY_VIOLATION");
  }
}
