package io.github.handrail.contract;

import static io.github.handrail.contract.Rig.DUPLICATE;
import static io.github.handrail.contract.Rig.assertFailure;
import static io.github.handrail.contract.Rig.assertMisuse;
import static io.github.handrail.contract.Rig.assertSuccess;
import static io.github.handrail.contract.Rig.swallow;
import static io.github.handrail.contract.SpringRules.newKey;
import static io.github.handrail.support.Faults.raise;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_REQUIRES_NEW;
import static org.springframework.transaction.support.TransactionSynchronizationManager.registerSynchronization;

import io.github.handrail.CallOptions;
import io.github.handrail.HandlerOptions;
import io.github.handrail.Result;
import io.github.handrail.contract.Rig.Op;
import io.github.handrail.support.Faults;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionTemplate;

/** A mutation inside the application's own Spring transaction, under either manager. */
interface JoinContract {
  SpringStack spring();

  /** Does what a {@code @Transactional} method does. */
  default void asOwner(Consumer<TransactionStatus> method) {
    new TransactionTemplate(spring().manager).executeWithoutResult(method);
  }

  private void insert(int id) {
    spring().jdbc.update("insert into items values (?)", id);
  }

  private static Result.Success<Void> success(Result<Void> result) {
    assertSuccess(result);
    return (Result.Success<Void>) result;
  }

  @Test
  default void runsTheHooksOnlyOnceTheOwnerHasCommitted(Rig rig) {
    rig.usePoolOfOne();
    Op op = rig.handler().insertsId().register();

    asOwner(
        status -> {
          assertThat(success(op.call(1)).provisional()).isTrue();
          assertSuccess(op.call(2));
          rig.assertRowsAndHooks();
        });

    rig.assertRowsAndHooks(1, 2);
  }

  @Test
  default void callsANestedSuccessProvisionalAndNotTheCommitThatPassesItOn(Rig rig) {
    Op inner = rig.handler().insertsId().register();
    Op outer =
        rig.handler()
            .returns(
                (id, ctx) -> {
                  Result.Success<Void> nested = success(inner.call(id));
                  assertThat(nested.provisional()).isTrue();
                  return nested;
                })
            .register();

    assertThat(success(outer.call(1)).provisional()).isFalse();
  }

  @Test
  default void keepsNoRowKeyOrHookWhenTheOwnerRollsBack(Rig rig) {
    CallOptions keyed = newKey(rig);
    Op op = rig.handler().insertsId().register();

    asOwner(
        status -> {
          assertSuccess(op.call(1, keyed));
          status.setRollbackOnly();
        });

    rig.assertRowsAndHooks();
    assertThat(success(op.call(1, keyed)).replayed()).isFalse();
    rig.assertRowsAndHooks(1);
  }

  @Test
  default void commitsAKeyWithTheOwnerAndReplaysItInsideAndOutside(Rig rig) {
    CallOptions keyed = newKey(rig);
    Op op = rig.handler().insertsId().register();

    asOwner(
        status -> {
          assertThat(success(op.call(1, keyed)).replayed()).isFalse();
          assertThat(success(op.call(1, keyed)).replayed()).isTrue();
          assertFailure(op.call(2, keyed), "IDEMPOTENCY_KEY_REUSED");
          assertSuccess(op.call(3));
        });
    assertThat(success(op.call(1, keyed)).replayed()).isTrue();
    asOwner(
        status -> {
          insert(4);
          assertThat(success(op.call(1, keyed)).replayed()).isTrue();
          status.setRollbackOnly();
        });

    rig.assertRowsAndHooks(1, 3);
  }

  @Test
  default void undoesAFailureWithItsKeyAndNestedHooksAndLetsTheOwnerCommit(Rig rig) {
    CallOptions keyed = newKey(rig);
    Op inner = rig.handler().insertsId().register();
    Op op =
        rig.handler()
            .insertsId()
            .returns(
                (id, ctx) -> {
                  assertSuccess(inner.call(id + 10));
                  return id == 2 ? Result.conflict() : Result.ok();
                })
            .register();

    asOwner(
        status -> {
          assertSuccess(op.call(1));
          assertFailure(op.call(2, keyed), "CONFLICT");
          assertSuccess(op.call(3, keyed));
        });

    rig.assertRowsAndHooks(1, 3, 11, 13);
  }

  @Test
  default void letsTheOwnerCommitAfterAFailedStatementOfAJoinedCall(Rig rig) {
    Op good = rig.handler().insertsId().register();
    Op bad = rig.handler().insertsId().does(ctx -> spring().jdbc.execute(DUPLICATE)).register();

    asOwner(
        status -> {
          assertSuccess(good.call(1));
          assertFailure(bad.call(2), "UNIQUE_VIOLATION");
        });

    rig.assertRowsAndHooks(1);
  }

  @Test
  default void marksTheTransactionWhenAFailureCannotTakeItsEventBack(Rig rig) {
    List<Integer> delivered = new ArrayList<>();
    Op op =
        rig.handler()
            .insertsId()
            .does(ctx -> SpringRules.onceCommitted(() -> delivered.add(1)))
            .returns((id, ctx) -> Result.conflict())
            .register();

    assertThatThrownBy(() -> asOwner(status -> assertFailure(op.call(1), "CONFLICT")))
        .isInstanceOf(UnexpectedRollbackException.class);

    rig.assertRowsAndHooks();
    assertThat(delivered).isEmpty();
  }

  /** PostgreSQL answers the commit by rolling back; the others have undone one statement. */
  @Test
  default void runsHooksOnlyForRowsThatOutliveAnErrorWhichTheOwnerSwallowed(Rig rig) {
    CallOptions keyed = newKey(rig);
    Op op = rig.handler().insertsId().register();

    asOwner(
        status -> {
          assertSuccess(op.call(1, keyed));
          swallow(() -> spring().jdbc.execute(DUPLICATE));
        });

    boolean lost = Dialect.losesTheTransactionAtAnyError(rig.kind());
    rig.assertRowsAndHooks(lost ? new Integer[0] : new Integer[] {1});
    assertThat(success(op.call(1, keyed)).replayed()).isEqualTo(!lost);
  }

  /**
   * The call, and the callback's registration, may each be put off until just before the commit.
   */
  @ParameterizedTest
  @CsvSource({"false, false", "false, true", "true, true"})
  default void runsHooksOnlyForRowsThatOutliveAnErrorInALaterCallback(
      boolean callsLate, boolean registersLate, Rig rig) {
    Op op = rig.handler().insertsId().register();
    Runnable failing = () -> spring().jdbc.execute(DUPLICATE);

    asOwner(
        status -> {
          nowOrLate(callsLate, () -> assertSuccess(op.call(1)));
          nowOrLate(registersLate, () -> SpringRules.justBeforeCompletion(failing));
        });

    boolean lost = Dialect.losesTheTransactionAtAnyError(rig.kind());
    rig.assertRowsAndHooks(lost ? new Integer[0] : new Integer[] {1});
  }

  private static void nowOrLate(boolean late, Runnable work) {
    if (late) {
      SpringRules.justBeforeCommit(work);
    } else {
      work.run();
    }
  }

  @Test
  default void runsTheHookOfACallFromABeforeCompletionCallback(Rig rig) {
    Op op = rig.handler().insertsId().register();

    asOwner(status -> SpringRules.justBeforeCompletion(() -> op.call(1)));

    rig.assertRowsAndHooks(1);
  }

  @Test
  default void runsTheHookWhenASecondManagerOnThePoolCommits(Rig rig) {
    Op op = rig.handler().insertsId().register();
    var second = new TransactionTemplate(spring().newManager(spring().jdbc.getDataSource()));

    rig.assertCommitted(second.execute(status -> op.call(1)), 1);
  }

  /** A swallowed deadlock does the same: the work so far is gone, and the transaction goes on. */
  @Test
  default void dropsTheHooksOfWorkThatWasRolledBackUnknownToSpring(Rig rig) {
    Op op = rig.handler().insertsId().register();
    ConnectionCallback<Void> rollback =
        connection -> {
          connection.rollback();
          return null;
        };

    asOwner(
        status -> {
          assertSuccess(op.call(1));
          spring().jdbc.execute(rollback);
          assertSuccess(op.call(2));
        });
    asOwner(
        status -> {
          assertSuccess(op.call(3));
          spring().jdbc.execute(rollback);
        });

    rig.assertRowsAndHooks(2);
  }

  @Test
  default void dropsTheHooksOfWorkThatTheOwnersSavepointUndid(Rig rig) {
    Op op = rig.handler().insertsId().register();
    ConnectionCallback<Void> undone =
        connection -> {
          var savepoint = connection.setSavepoint();
          assertSuccess(op.call(2));
          connection.rollback(savepoint);
          return null;
        };

    asOwner(
        status -> {
          assertSuccess(op.call(1));
          spring().jdbc.execute(undone);
        });

    rig.assertRowsAndHooks(1);
  }

  @Test
  default void runsNoHookWhenTheOwnersCommitFails(Rig rig) {
    Faults jdbc = rig.faultsAbovePool();
    Op op = rig.handler().insertsId().register();
    jdbc.before(Faults.commit(), raise(new SQLException("no answer", "08006")));

    assertThatThrownBy(() -> asOwner(status -> assertSuccess(op.call(1))))
        .hasRootCauseMessage("no answer");

    assertThat(rig.hooks()).isEmpty();
  }

  @Test
  default void followsTheNewTransactionUnderRequiresNew(Rig rig) {
    Op inner = rig.handler().insertsId().register();
    var apart = new TransactionTemplate(spring().manager);
    apart.setPropagationBehavior(PROPAGATION_REQUIRES_NEW);
    Op outer =
        rig.handler()
            .does(ctx -> assertSuccess(apart.execute(status -> inner.call(2))))
            .insertsId()
            .returns((id, ctx) -> Result.conflict())
            .register();

    asOwner(
        status -> {
          assertSuccess(apart.execute(unused -> inner.call(1)));
          rig.assertRowsAndHooks(1);
          assertSuccess(inner.call(8));
          status.setRollbackOnly();
        });
    assertFailure(outer.call(9), "CONFLICT");

    rig.assertRowsAndHooks(1, 2);
  }

  @Test
  default void joinsFromABeforeCommitCallbackAndTellsTheTruthInAnAfterCommitOne(Rig rig) {
    Op op = rig.handler().insertsId().register();
    List<Result<Void>> late = new ArrayList<>();
    var callbacks =
        new TransactionSynchronization() {
          @Override
          public void beforeCommit(boolean readOnly) {
            assertSuccess(op.call(1));
          }

          @Override
          public void afterCommit() {
            late.add(op.call(2));
          }
        };

    asOwner(status -> registerSynchronization(callbacks));

    if (spring() instanceof JpaStack) {
      assertMisuse(late.get(0), "finished Spring transaction");
      rig.assertRowsAndHooks(1);
    } else {
      rig.assertCommitted(late.get(0), 1, 2);
    }
  }

  @Test
  default void refusesWhatCannotJoinAndLeavesTheTransactionWhole(Rig rig) {
    var own = HandlerOptions.mutation().withOwnTransactionRequired(true);
    Op strict = rig.handler().insertsId().options(own).register();
    Op viaNesting = rig.handler().returns((id, ctx) -> strict.call(id)).register();

    asOwner(
        status -> {
          insert(9);
          assertMisuse(strict.call(1), "Remove @Transactional from the caller");
          assertMisuse(viaNesting.call(2), "withOwnTransactionRequired");
        });

    assertThat(rig.rows()).containsExactly(9);
    assertThat(rig.hooks()).isEmpty();
    assertSuccess(viaNesting.call(3));
  }

  @Test
  default void refusesAMutationInAReadOnlyTransaction(Rig rig) {
    Op op = rig.handler().insertsId().register();
    var readOnly = new TransactionTemplate(spring().manager);
    readOnly.setReadOnly(true);

    rig.assertRefused(readOnly.execute(status -> op.call(1)), "read-only transaction");
  }
}
