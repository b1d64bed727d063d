package io.github.handrail.contract;

import static io.github.handrail.contract.Rig.DUPLICATE;
import static io.github.handrail.contract.Rig.REQUEST;
import static io.github.handrail.contract.Rig.assertFailure;
import static io.github.handrail.contract.Rig.assertMisuse;
import static io.github.handrail.contract.Rig.assertSuccess;
import static io.github.handrail.contract.Rig.swallow;
import static io.github.handrail.support.Faults.raise;
import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_NOT_SUPPORTED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_REQUIRED;
import static org.springframework.transaction.support.TransactionSynchronizationManager.getResourceMap;
import static org.springframework.transaction.support.TransactionSynchronizationManager.isSynchronizationActive;
import static org.springframework.transaction.support.TransactionSynchronizationManager.registerSynchronization;

import io.github.handrail.CallOptions;
import io.github.handrail.HandlerOptions;
import io.github.handrail.IdempotencyOptions;
import io.github.handrail.Result;
import io.github.handrail.contract.Rig.Op;
import io.github.handrail.support.Faults;
import io.github.handrail.support.TestHandler;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionTemplate;

/** How a call gets on with the application's own use of Spring, under either manager. */
interface SpringRules {
  /** This test's stack, which is connected once a handler is registered. */
  SpringStack spring();

  /** Does what a method with {@code @Transactional(propagation = ...)} does. */
  private <T> T transactional(int propagation, Supplier<T> method) {
    var template = new TransactionTemplate(spring().manager);
    template.setPropagationBehavior(propagation);
    return template.execute(status -> method.get());
  }

  private int insert(int id) {
    return spring().jdbc.update("insert into items values (?)", id);
  }

  /** This is how a {@code @TransactionalEventListener} runs in its default phase. */
  static void onceCommitted(Runnable listener) {
    registerSynchronization(
        new TransactionSynchronization() {
          @Override
          public void afterCompletion(int status) {
            if (status == STATUS_COMMITTED) {
              listener.run();
            }
          }
        });
  }

  static void justBeforeCommit(Runnable listener) {
    registerSynchronization(
        new TransactionSynchronization() {
          @Override
          public void beforeCommit(boolean readOnly) {
            listener.run();
          }
        });
  }

  /** Spring logs what such a callback throws, and goes on to commit. */
  static void justBeforeCompletion(Runnable listener) {
    registerSynchronization(
        new TransactionSynchronization() {
          @Override
          public void beforeCompletion() {
            listener.run();
          }
        });
  }

  @AfterEach
  default void leavesNothingOnTheThread() {
    assertThat(getResourceMap()).isEmpty();
    assertThat(isSynchronizationActive()).isFalse();
  }

  @Test
  default void commitsAMutationWhileTheCallersTransactionIsSuspended(Rig rig) {
    Op op = rig.handler().insertsId().register();

    rig.assertCommitted(
        transactional(
            PROPAGATION_REQUIRED, () -> transactional(PROPAGATION_NOT_SUPPORTED, () -> op.call(1))),
        1);
  }

  @Test
  default void letsAQuerySeeAnotherTransactionsWritesAndKeepsNoneOfItsOwn(Rig rig) {
    rig.usePoolOfOne();
    Op query =
        rig.handler()
            .options(HandlerOptions.query())
            .does(
                ctx -> {
                  assertThat(rig.query(ctx, "select id from items")).containsExactly(9L);
                  swallow(() -> rig.insert(ctx, 1));
                })
            .register();

    transactional(
        PROPAGATION_REQUIRED,
        () -> {
          insert(9);
          query.call(0);
          return insert(10);
        });

    assertThat(rig.rows()).containsExactly(9, 10);
  }

  @Test
  default void joinsATransactionalBeanToTheCall(Rig rig) {
    rig.usePoolOfOne();
    Op op =
        rig.handler()
            .returns(
                (id, ctx) -> {
                  transactional(PROPAGATION_REQUIRED, () -> insert(id));
                  return id == 1 ? Result.conflict() : Result.ok();
                })
            .register();

    rig.assertRolledBack(op.call(1), "CONFLICT");
    assertSuccess(op.call(2));
    assertThat(rig.rows()).containsExactly(2);
  }

  @Test
  default void failsWhenTheHandlerIgnoresAThrowFromATransactionalBean(Rig rig) {
    Supplier<Void> halfDone =
        () -> {
          insert(2);
          throw new IllegalStateException();
        };

    rig.assertRefused(
        rig.handler()
            .insertsId()
            .does(ctx -> swallow(() -> transactional(PROPAGATION_REQUIRED, halfDone)))
            .call(1),
        "rollback-only");
  }

  @Test
  default void failsWhenTheHandlerIgnoresAnErrorFromJdbcTemplate(Rig rig) {
    rig.assertRolledBack(
        rig.handler()
            .insertsId()
            .does(ctx -> swallow(() -> spring().jdbc.execute(DUPLICATE)))
            .call(1),
        "UNIQUE_VIOLATION");
  }

  @Test
  default void namesADuplicateInsideABatchOfJdbcTemplate(Rig rig) {
    List<Object[]> ids = List.of(new Object[] {2}, new Object[] {1});

    rig.assertRolledBack(
        rig.handler()
            .insertsId()
            .does(ctx -> spring().jdbc.batchUpdate("insert into items values (?)", ids))
            .call(1),
        "UNIQUE_VIOLATION");
  }

  @Test
  default void keepsWhatAHookWritesThroughSpringWithOneConnection(Rig rig) {
    rig.usePoolOfOne();
    Op inner = rig.handler().insertsId().register();
    Op op =
        rig.handler()
            .insertsId()
            .does(ctx -> inner.call(2).orElseThrow())
            .afterCommit(
                (receipt, ctx) -> {
                  insert(3);
                  transactional(PROPAGATION_REQUIRED, () -> insert(4));
                  inner.call(5).orElseThrow();
                })
            .register();

    assertSuccess(op.call(1));

    assertThat(rig.hooks()).containsExactly(2, 5);
    assertThat(rig.rows()).containsExactly(1, 2, 3, 4, 5);
  }

  @Test
  default void refusesAMutationFromAListenerUntilItSuspendsTheFinishedTransaction(Rig rig) {
    Op inner = rig.handler().insertsId().register();
    List<Result<Void>> results = new ArrayList<>();
    Runnable listener =
        () -> {
          results.add(inner.call(2));
          results.add(transactional(PROPAGATION_NOT_SUPPORTED, () -> inner.call(3)));
        };

    rig.assertCommitted(
        rig.handler().insertsId().does(ctx -> onceCommitted(listener)).call(1), 1, 3);
    assertMisuse(results.get(0), "NOT_SUPPORTED");
    assertSuccess(results.get(1));
  }

  @Test
  default void succeedsAndRunsTheHookWhenSpringsAfterCommitThrows(Rig rig) {
    var throwing =
        new TransactionSynchronization() {
          @Override
          public void afterCommit() {
            throw new IllegalStateException();
          }
        };

    rig.assertCommitted(
        rig.handler().insertsId().does(ctx -> registerSynchronization(throwing)).call(1), 1);
  }

  @Test
  default void namesTheErrorThatABeforeCommitListenerThrew(Rig rig) {
    Runnable listener = () -> spring().jdbc.execute(DUPLICATE);

    rig.assertRolledBack(
        rig.handler().insertsId().does(ctx -> justBeforeCommit(listener)).call(1),
        "UNIQUE_VIOLATION");
  }

  /** PostgreSQL has lost the transaction by then; the others have undone one statement. */
  @Test
  default void tellsTheTruthWhenABeforeCommitListenerIgnoresAnError(Rig rig) {
    Runnable listener = () -> swallow(() -> spring().jdbc.execute(DUPLICATE));

    Result<Void> result = rig.handler().insertsId().does(ctx -> justBeforeCommit(listener)).call(1);

    if (Dialect.losesTheTransactionAtAnyError(rig.kind())) {
      rig.assertRolledBack(result, "UNIQUE_VIOLATION");
    } else {
      rig.assertCommitted(result, 1);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  default void tellsTheTruthWhenABeforeCompletionCallbackMeetsAnError(boolean late, Rig rig) {
    Runnable register = () -> justBeforeCompletion(() -> spring().jdbc.execute(DUPLICATE));
    List<Integer> delivered = new ArrayList<>();

    Result<Void> result =
        rig.handler()
            .insertsId()
            .does(ctx -> onceCommitted(() -> delivered.add(1)))
            .does(late ? ctx -> justBeforeCommit(register) : ctx -> register.run())
            .call(1);

    if (Dialect.losesTheTransactionAtAnyError(rig.kind())) {
      rig.assertRolledBack(result, "UNIQUE_VIOLATION");
      assertThat(delivered).isEmpty();
    } else {
      rig.assertCommitted(result, 1);
      assertThat(delivered).containsExactly(1);
    }
  }

  @Test
  default void commitsNothingWhenATransactionalBeanThrowsJustBeforeCompletion(Rig rig) {
    Supplier<Void> halfDone =
        () -> {
          insert(2);
          throw new IllegalStateException();
        };
    Runnable listener = () -> transactional(PROPAGATION_REQUIRED, halfDone);
    Op op = rig.handler().insertsId().does(ctx -> justBeforeCompletion(listener)).register();
    ((ConfigurableTransactionManager) spring().manager)
        .addListener(
            new TransactionExecutionListener() {
              @Override
              public void beforeCommit(TransactionExecution execution) {
                insert(3);
              }
            });

    rig.assertRefused(op.call(1), "rollback-only");
  }

  @Test
  default void flushesNoCallbackThatHasClosedItsResource(Rig rig) {
    var closing =
        new TransactionSynchronization() {
          private boolean closed;

          @Override
          public void flush() {
            assertThat(closed).isFalse();
          }

          @Override
          public void beforeCompletion() {
            closed = true;
          }
        };

    rig.assertCommitted(
        rig.handler().insertsId().does(ctx -> registerSynchronization(closing)).call(1), 1);
  }

  @Test
  default void stopsARunningStatementAtTheTimeout(Rig rig) throws Exception {
    Op op =
        rig.handler()
            .insertsId()
            .does(ctx -> rig.query(ctx, Dialect.endless(rig.kind())))
            .register();
    CallOptions brief = CallOptions.defaults().withTimeout(Duration.ofMillis(500));

    rig.assertUnavailable(Background.start(() -> op.call(1, brief)).join(), "DEADLINE_EXCEEDED");
  }

  @Test
  default void keepsTheIsolationLevelOfACallFromTheNextOne(Rig rig) {
    rig.usePoolOfOne();
    List<Integer> levels = new ArrayList<>();
    Rig.Work look = ctx -> levels.add(ctx.connection().getTransactionIsolation());
    Op usual = rig.handler().options(HandlerOptions.mutation()).does(look).register();
    var strict = HandlerOptions.mutation().withIsolation(Connection.TRANSACTION_SERIALIZABLE);

    List.of(usual, rig.handler().options(strict).does(look).register(), usual)
        .forEach(op -> assertSuccess(op.call(0)));

    assertThat(levels)
        .containsExactly(levels.get(0), Connection.TRANSACTION_SERIALIZABLE, levels.get(0));
  }

  @Test
  default void refusesASettingThatWouldReachTheNextBorrower(Rig rig) {
    rig.assertRefused(
        rig.handler().insertsId().does(ctx -> ctx.connection().setSchema("tenant")).call(1),
        "SET LOCAL");
  }

  static CallOptions newKey(Rig rig) {
    rig.builder.idempotency(IdempotencyOptions.defaults().withCreateTable(true));
    return CallOptions.defaults().withIdempotencyKey(UUID.randomUUID().toString());
  }

  @Test
  default void storesAKeyWithItsCommitAndNotWithAFailure(Rig rig) {
    CallOptions keyed = newKey(rig);
    var answers = new ArrayList<Result<String>>(List.of(Result.conflict(), Result.created("one")));
    var handler =
        TestHandler.<Integer, String>of(
                "keyed",
                (id, ctx) -> {
                  rig.insert(ctx, id);
                  return answers.remove(0);
                })
            .afterCommit((receipt, ctx) -> rig.recordHook(receipt.input()))
            .register(rig.registry());

    rig.assertRolledBack(handler.handle(1, REQUEST, keyed), "CONFLICT");
    rig.assertCommitted(handler.handle(1, REQUEST, keyed), 1);
    Result<String> again = handler.handle(1, REQUEST, keyed);

    rig.assertCommitted(again, 1);
    assertThat(again.orElseThrow()).isEqualTo("one");
    assertThat(((Result.Success<String>) again).replayed()).isTrue();
    assertFailure(handler.handle(2, REQUEST, keyed), "IDEMPOTENCY_KEY_REUSED");
  }

  @Test
  default void runsOnceForRacingDuplicates(Rig rig) throws Exception {
    CallOptions keyed = newKey(rig);
    rig.builder.idempotency(
        IdempotencyOptions.defaults()
            .withCreateTable(true)
            .withDuplicateWait(Duration.ofMinutes(1)));
    Op op = rig.handler().insertsId().register();
    List<Background<Result<Void>>> calls = new ArrayList<>();
    for (int i = 0; i < 6; i++) {
      calls.add(Background.start(() -> op.call(1, keyed)));
    }

    for (var call : calls) {
      assertSuccess(call.join());
    }
    rig.assertRowsAndHooks(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  default void settlesAnUnansweredCommitByItsKey(boolean arrives, Rig rig) {
    CallOptions keyed = newKey(rig);
    Faults jdbc = rig.faultsAbovePool();
    Op op = rig.handler().insertsId().register();
    var lost = raise(new SQLException("no answer", "08006"));
    if (arrives) {
      jdbc.after(Faults.commit(), lost);
      rig.assertCommitted(op.call(1, keyed), 1);
    } else {
      jdbc.before(Faults.commit(), lost);
      rig.assertUnavailable(op.call(1, keyed), "DB_UNAVAILABLE");
    }
    assertThat(jdbc.isSpent()).isTrue();
  }
}
