package io.github.handrail.contract;

import static io.github.handrail.contract.Rig.assertFailure;
import static io.github.handrail.contract.Rig.swallow;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.github.handrail.CallOptions;
import io.github.handrail.Cancellation;
import io.github.handrail.HandlerContext;
import io.github.handrail.HandlerOptions;
import io.github.handrail.Result;
import io.github.handrail.Status;
import io.github.handrail.contract.Rig.Op;
import io.github.handrail.contract.Rig.Work;
import io.github.handrail.support.Faults;
import io.github.handrail.support.Signal;
import io.github.handrail.support.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Real locks, deadlocks and typed columns: every database but SQLite, which has one writer. */
public interface RowLockContract extends NestedLockContract {
  @Test
  default void holdsTheLockThatAuthorizeTookUntilTheCallEnds(Rig rig) {
    String lock = "select id from accounts where id = 1 for update";
    Op op =
        rig.handler()
            .insertsId()
            .does(
                ctx ->
                    assertThatThrownBy(() -> rig.db.longs(lock + " nowait"))
                        .hasCauseInstanceOf(SQLException.class))
            .authorize(
                (id, ctx) -> {
                  Sql.longs(ctx.connection(), lock);
                  return Result.ok();
                })
            .register();

    rig.assertCommitted(op.call(1), 1);
    assertThat(rig.db.longs(lock + " nowait")).containsExactly(1L);
  }

  /** What a handler does about the statement that loses a deadlock. */
  enum Reaction {
    LET_IT_ESCAPE,
    IGNORE_IT,
    ROLL_BACK_TO_A_SAVEPOINT,
    IGNORE_THE_NESTED_CALL;

    void run(Rig rig, HandlerContext ctx, Work losing) throws Exception {
      switch (this) {
        case LET_IT_ESCAPE -> losing.run(ctx);
        case IGNORE_IT -> swallow(() -> losing.run(ctx));
        case ROLL_BACK_TO_A_SAVEPOINT -> {
          Savepoint savepoint = ctx.connection().setSavepoint();
          if (catchThrowable(() -> losing.run(ctx)) != null) {
            swallow(() -> ctx.connection().rollback(savepoint));
          }
        }
        case IGNORE_THE_NESTED_CALL ->
            rig.handler().options(HandlerOptions.mutation()).does(losing).call(0);
      }
    }
  }

  /** Calls 1 and 2 each lock their own account and then want the other's. */
  private static List<Result<Void>> deadlock(Rig rig, Reaction reaction, int retries)
      throws Exception {
    Dialect.setLockTimeout(rig, 50_000);
    List<Signal> locked = List.of(new Signal(), new Signal());
    Op op =
        rig.handler()
            .insertsId()
            .returns(
                (id, ctx) -> {
                  Dialect.findDeadlocksSoon(rig, ctx);
                  rig.update(ctx, Dialect.credit(id));
                  locked.get(id - 1).fire();
                  locked.forEach(Signal::await);
                  reaction.run(rig, ctx, c -> rig.update(c, Dialect.credit(3 - id)));
                  swallow(
                      () -> rig.update(ctx, "insert into people (email) values ('" + id + "')"));
                  return Result.ok();
                })
            .options(HandlerOptions.mutation().withConflictRetries(retries))
            .register();
    var first = Background.start(() -> op.call(1));
    var second = Background.start(() -> op.call(2));
    return List.of(first.join(), second.join());
  }

  @ParameterizedTest
  @EnumSource
  default void failsTheLoserOfADeadlockWhateverItDoesAboutIt(Reaction reaction, Rig rig)
      throws Exception {
    List<Result<Void>> results = deadlock(rig, reaction, 0);

    int winner = results.get(0).isSuccess() ? 1 : 2;
    rig.assertCommitted(results.get(winner - 1), winner);
    assertThat(assertFailure(results.get(2 - winner), "TRANSACTION_CONFLICT").retryable()).isTrue();
    assertThat(rig.db.longs("select email from people")).containsExactly((long) winner);
    assertThat(rig.db.longs("select balance from accounts")).containsExactly(1L, 1L);
  }

  @Test
  default void commitsBothSidesOfADeadlockWithRetries(Rig rig) throws Exception {
    deadlock(rig, Reaction.IGNORE_THE_NESTED_CALL, 20).forEach(Rig::assertSuccess);

    rig.assertRowsAndHooks(1, 2);
    assertThat(rig.db.longs("select balance from accounts")).containsExactly(2L, 2L);
  }

  @Test
  default void reportsALostUpdateAtRepeatableReadAsAConflict(Rig rig) {
    Dialect.refuseLostUpdates(rig);
    Op op =
        rig.handler()
            .insertsId()
            .does(
                ctx -> {
                  rig.query(ctx, "select balance from accounts");
                  rig.db.execute(Dialect.credit(1));
                  swallow(() -> rig.update(ctx, Dialect.credit(1)));
                  swallow(() -> rig.insert(ctx, 2));
                })
            .options(
                HandlerOptions.mutation().withIsolation(Connection.TRANSACTION_REPEATABLE_READ))
            .register();

    rig.assertRolledBack(op.call(1), "TRANSACTION_CONFLICT");
  }

  @Test
  default void seesOtherCommitsAtReadCommitted(Rig rig) {
    rig.configurePool(config -> config.setTransactionIsolation("TRANSACTION_REPEATABLE_READ"));

    assertThat(QueryContract.readsAroundACommit(rig, Connection.TRANSACTION_READ_COMMITTED))
        .containsExactly(0L, 1L);
  }

  @Test
  default void refusesANestedCallThatNeedsAStrongerIsolationLevel(Rig rig) {
    HandlerOptions strict =
        HandlerOptions.mutation().withIsolation(Connection.TRANSACTION_SERIALIZABLE);
    Op inner = rig.handler().insertsId().options(strict).register();
    Work nest = ctx -> inner.call(2).orElseThrow();

    rig.assertRefused(rig.handler().insertsId().does(nest).call(1), "isolation");
    rig.assertCommitted(rig.handler().insertsId().does(nest).options(strict).call(1), 1, 2);
  }

  @Test
  default void commitsTheRestAfterANestedCallMissesALock(Rig rig) throws SQLException {
    Op inner =
        rig.handler()
            .insertsId()
            .does(ctx -> rig.query(ctx, "select id from accounts where id = 1 for update nowait"))
            .register();

    try (Connection rival = Dialect.lockAccount(rig)) {
      rig.assertCommitted(
          rig.handler().insertsId().does(ctx -> assertFailure(inner.call(2), "DB_TIMEOUT")).call(1),
          1);
      rival.rollback();
    }
  }

  @Test
  default void reportsTheHandlersOwnStatementTimeoutAsRetryable(Rig rig) {
    Result<Void> result =
        rig.handler()
            .insertsId()
            .does(
                ctx -> {
                  try (Statement statement = ctx.connection().createStatement()) {
                    statement.setQueryTimeout(1);
                    statement.execute(Dialect.endless(rig.kind()));
                  }
                })
            .call(1);

    rig.assertUnavailable(result, "DB_TIMEOUT");
  }

  @ParameterizedTest
  @ValueSource(strings = {"'far too long a name', 1", "'new', 9999999999"})
  default void reportsAValueThatDoesNotFitItsColumn(String values, Rig rig) {
    Result<Void> result =
        rig.handler()
            .insertsId()
            .does(ctx -> rig.update(ctx, "insert into people values (" + values + ", 1)"))
            .call(1);

    assertThat(rig.assertRolledBack(result, "VALUE_OUT_OF_RANGE").status())
        .isEqualTo(Status.VALIDATION_FAILED);
  }

  /** H2 cannot cancel a lock wait, and caches the command that it was asked to cancel. */
  @Test
  default void keepsACancelThatMissedFromTheNextRunOfTheSameSql(Rig rig) throws SQLException {
    rig.usePoolOfOne();
    Dialect.setLockTimeout(rig, 50_000);
    Faults jdbc = rig.faultsAbovePool();
    // H2 looks for a cancel only every so many rows.
    String update = Dialect.credit(1) + " and 0 < (" + Dialect.counting(rig.kind(), 1_000) + ")";
    Op op = rig.handler().insertsId().does(ctx -> rig.update(ctx, update)).register();
    rig.assertCommitted(op.call(1), 1);
    rig.clear();
    var cancels = new AtomicInteger();
    var cancellation = Cancellation.create();

    try (Connection rival = Dialect.lockAccount(rig)) {
      jdbc.before(Faults.sql("update"), cancellation::cancel);
      // The first cancels may come before the wait begins.
      jdbc.after(
          Faults.method("Statement.cancel").and(step -> cancels.incrementAndGet() == 5),
          rival::rollback);
      rig.assertRolledBack(
          op.call(1, CallOptions.defaults().withCancellation(cancellation)), "CANCELED");
      rival.rollback();
    }

    jdbc.reset();
    rig.assertCommitted(op.call(2), 2);
  }
}
