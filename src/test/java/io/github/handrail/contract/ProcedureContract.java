package io.github.handrail.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.CallOptions;
import io.github.handrail.HandlerOptions;
import io.github.handrail.IdempotencyOptions;
import io.github.handrail.Result;
import io.github.handrail.contract.Rig.Op;
import io.github.handrail.support.Faults;
import io.github.handrail.support.Poll;
import io.github.handrail.support.Relay;
import io.github.handrail.support.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** On MariaDB and MySQL a stored procedure can end the transaction that calls it. */
public interface ProcedureContract {
  @ParameterizedTest
  @CsvSource({"commit, true", "commit, false", "rollback, true", "start transaction, false"})
  default void reportsAProcedureThatEndsTheTransactionAsUnknown(
      String ending, boolean succeeds, Rig rig) {
    String call = procedure(rig, ending);

    Result<Void> result =
        rig.handler()
            .insertsId()
            .does(ctx -> rig.update(ctx, call))
            .does(ctx -> Rig.swallow(() -> rig.insert(ctx, 2)))
            .returns((id, ctx) -> succeeds ? Result.ok() : Result.conflict())
            .mapFailure(failure -> failure.withCode("REWORDED", ""))
            .call(1);

    rig.assertUnknown(result, ending.equals("rollback") ? new Integer[0] : new Integer[] {1});
    assertThat(((Result.Failure<?>) result).message()).contains("stored procedure");
  }

  @Test
  default void noticesOneThatANestedCallRanLastAndWhoseFailureWasIgnored(Rig rig) {
    String call = "{" + procedure(rig, "commit") + "}";
    Op inner = rig.handler().does(ctx -> ctx.connection().prepareCall(call).execute()).register();

    rig.assertUnknown(rig.handler().insertsId().does(ctx -> inner.call(2)).call(1), 1);
  }

  @Test
  default void neverReplaysAKeyThatAProcedureCommitted(Rig rig) {
    rig.builder.idempotency(IdempotencyOptions.defaults().withCreateTable(true));
    String call = procedure(rig, "commit");
    Op op = rig.handler().insertsId().does(ctx -> rig.update(ctx, call)).register();
    CallOptions keyed = CallOptions.defaults().withIdempotencyKey(call);

    rig.assertUnknown(op.call(1, keyed), 1);

    Rig.assertFailure(op.call(1, keyed), "IDEMPOTENCY_ABANDONED");
  }

  @Test
  default void commitsAndReplaysAfterAProcedureThatOnlyWrites(Rig rig) {
    rig.builder.idempotency(IdempotencyOptions.defaults().withCreateTable(true));
    String call = procedure(rig, Dialect.credit(1));
    Op op = rig.handler().insertsId().does(ctx -> rig.update(ctx, call)).register();
    CallOptions keyed = CallOptions.defaults().withIdempotencyKey(call);

    rig.assertCommitted(op.call(1, keyed), 1);
    rig.assertCommitted(op.call(1, keyed), 1);

    assertThat(rig.db.longs("select sum(balance) from accounts")).containsExactly(1L);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  default void neverRetriesAProcedureThatCommittedBeforeItsDeadlock(boolean nested, Rig rig)
      throws Exception {
    var runs = new AtomicInteger();

    Result<Void> result = loseADeadlockAfter("commit", nested, runs, rig);

    rig.assertUnknown(result, 1);
    assertThat(runs).hasValue(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  default void retriesAProcedureThatOnlyLostADeadlock(boolean nested, Rig rig) throws Exception {
    var runs = new AtomicInteger();

    Result<Void> result = loseADeadlockAfter("do 0", nested, runs, rig);

    rig.assertCommitted(result, 1);
    assertThat(runs).hasValue(2);
  }

  @Test
  default void doesNotRetryADeadlockedProcedureWithoutTheRightToCreateTemporaryTables(Rig rig)
      throws Exception {
    var denied = new SQLException("Access denied", "42000", 1044);
    rig.faultsAbovePool().before(Faults.sql("create temporary"), Faults.raise(denied));

    rig.assertUnknown(loseADeadlockAfter("do 0", false, new AtomicInteger(), rig));
  }

  @ParameterizedTest
  @CsvSource({"commit, false", "commit, true", "do 0, false", "do 0, true"})
  default void doesNotKnowWhatAProcedureDidBeforeItsConnectionWasLost(
      String body, boolean keyed, Rig rig) {
    rig.builder.idempotency(IdempotencyOptions.defaults().withCreateTable(true));
    Relay relay = rig.useRelay();
    Faults jdbc = rig.faultsAbovePool();
    String call = procedure(rig, body);
    Op op = rig.handler().insertsId().does(ctx -> rig.update(ctx, call)).register();
    CallOptions options = CallOptions.defaults().withIdempotencyKey(keyed ? call : null);
    jdbc.after(Faults.sql(call), () -> relay.cutThoseThatSent(call));
    boolean committed = body.equals("commit");

    Result.Failure<?> failure = Rig.assertFailure(op.call(1, options), "OUTCOME_UNKNOWN");

    assertThat(failure.retryable()).isEqualTo(keyed);
    assertThat(rig.rows()).hasSize(committed ? 1 : 0);
    if (keyed && committed) {
      Rig.assertFailure(op.call(1, options), "IDEMPOTENCY_ABANDONED");
    } else if (keyed) {
      rig.assertCommitted(op.call(1, options), 1);
    }
  }

  @Test
  default void letsAQueryBeRetriedThatLostItsConnectionInAProcedure(Rig rig) {
    Relay relay = rig.useRelay();
    String call = procedure(rig, "do 0");
    rig.faultsAbovePool().after(Faults.sql(call), () -> relay.cutThoseThatSent(call));

    Result<Void> result =
        rig.handler()
            .options(HandlerOptions.query())
            .does(ctx -> ctx.connection().createStatement().execute(call))
            .call(1);

    rig.assertUnavailable(result, "DB_UNAVAILABLE");
  }

  /** Calls a procedure that runs {@code first}, and then loses one deadlock to a larger rival. */
  private static Result<Void> loseADeadlockAfter(
      String first, boolean nested, AtomicInteger runs, Rig rig) throws Exception {
    String call = procedure(rig, first + "; " + Dialect.credit(2) + "; " + Dialect.credit(1));
    Rig.Work direct = ctx -> rig.update(ctx, call);
    Op inner = rig.handler().does(direct).register();
    Op op =
        rig.handler()
            .does(ctx -> runs.incrementAndGet())
            .insertsId()
            .does(nested ? ctx -> inner.call(0) : direct)
            .options(HandlerOptions.mutation().withConflictRetries(3))
            .register();
    try (Connection rival = Dialect.lockAccount(rig)) {
      Sql.update(
          rival, "insert into people (email) select x from " + Dialect.series(rig.kind(), 100));
      var result = Background.start(() -> op.call(1));
      String lock = "select id from accounts where id = 2 for update skip locked";
      Poll.until("the procedure has locked account 2", () -> rig.db.longs(lock).isEmpty());
      Sql.update(rival, Dialect.credit(2));
      rival.rollback();
      return result.join();
    }
  }

  /** Creates a procedure, and returns the statement that calls it. */
  private static String procedure(Rig rig, String body) {
    String name = "p" + UUID.randomUUID().toString().replace("-", "");
    rig.db.execute("create procedure " + name + "() begin " + body + "; end");
    return "call " + name + "()";
  }
}
