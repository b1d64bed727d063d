package io.github.handrail.contract;

import static io.github.handrail.contract.Rig.DUPLICATE;
import static io.github.handrail.contract.Rig.assertSuccess;
import static io.github.handrail.contract.Rig.swallow;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.handrail.HandlerOptions;
import io.github.handrail.InputError;
import io.github.handrail.Result;
import io.github.handrail.ScopeRequirement;
import io.github.handrail.Status;
import io.github.handrail.contract.Rig.Op;
import io.github.handrail.contract.Rig.Work;
import io.github.handrail.support.Faults;
import io.github.handrail.support.Signal;
import io.github.handrail.support.Sql;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MonitorInfo;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A success is committed and gets its hook; anything else is rolled back and gets none. */
public interface CommitContract {
  @Test
  default void runsTheHookOnceOnAnotherThreadWhereTheRowIsVisible(Rig rig) {
    List<Integer> seen = new CopyOnWriteArrayList<>();
    var hookThread = new AtomicReference<Thread>();
    Op op =
        rig.register(
            rig.draft(ctx -> assertThat(rig.rows()).isEmpty())
                .afterCommit(
                    (receipt, ctx) -> {
                      seen.addAll(rig.rows());
                      hookThread.set(Thread.currentThread());
                      rig.recordHook(receipt.input());
                    }));

    rig.assertCommitted(op.call(1), 1);
    assertThat(seen).containsExactly(1);
    assertThat(hookThread.get()).isNotSameAs(Thread.currentThread());
  }

  @Test
  default void returnsAndFreesTheConnectionWhileTheHookIsBlocked(Rig rig) {
    var started = new Signal();
    var release = new Signal();
    Op op =
        rig.register(
            rig.draft()
                .afterCommit(
                    (receipt, ctx) -> {
                      started.fire();
                      release.await();
                      rig.recordHook(receipt.input());
                    }));

    Result<Void> result = op.call(1);
    started.await();
    int borrowed = rig.borrowedConnections();
    release.fire();

    rig.assertCommitted(result, 1);
    assertThat(borrowed).isZero();
  }

  static Stream<Throwable> throwables() {
    return Stream.of(
        new IOException("checked"),
        new IllegalStateException("unchecked"),
        new SQLException("looks retryable", "40001"),
        new StackOverflowError());
  }

  @ParameterizedTest
  @MethodSource("throwables")
  default void keepsTheCommitAndOtherHooksWhenAHookThrows(Throwable thrown, Rig rig) {
    Op inner =
        rig.register(
            rig.draft()
                .afterCommit(
                    (receipt, ctx) -> {
                      rig.recordHook(receipt.input());
                      Throwables.rethrow(thrown);
                    }));
    Op outer =
        rig.register(
            rig.draft(ctx -> inner.call(2).orElseThrow())
                .options(HandlerOptions.mutation().withConflictRetries(3)));

    rig.assertCommitted(outer.call(1), 1, 2);
    rig.assertCommitted(inner.call(3), 1, 2, 3);
  }

  @Test
  default void rollsBackWhenExecuteReturnsAFailure(Rig rig) {
    rig.assertRolledBack(rig.failingMutation().call(1), "CONFLICT");
  }

  @Test
  default void rollsBackWhenExecuteThrowsACheckedException(Rig rig) {
    var thrown = new IOException("disk");

    Result<Void> result = rig.call(Throwables.throwing(thrown));

    assertThat(rig.assertRolledBack(result, "UNHANDLED_EXCEPTION").cause()).containsSame(thrown);
  }

  @Test
  default void rollsBackAndRethrowsAnError(Rig rig) {
    rig.usePoolOfOne();
    var error = new OutOfMemoryError("pretend");

    assertThatThrownBy(() -> rig.call(Throwables.throwing(error))).isSameAs(error);

    rig.assertCommitted(rig.mutation().call(2), 2);
  }

  @Test
  default void rollsBackWhenExecuteReturnsNull(Rig rig) {
    rig.assertRefused(rig.register(rig.draft((id, ctx) -> null)).call(1), "null");
  }

  @Test
  default void borrowsNothingForACallWithoutTheScope(Rig rig) {
    Faults jdbc = rig.faultsAbovePool();
    Op op =
        rig.register(
            rig.draft()
                .options(
                    HandlerOptions.mutation().withScopes(ScopeRequirement.anyOf("items.write"))));
    jdbc.reset();

    rig.assertRolledBack(op.call(1), "FORBIDDEN");
    assertThat(jdbc.steps()).isEmpty();
  }

  @Test
  default void holdsNoConnectionForValidateOrAnAuthorizeThatNeedsNone(Rig rig) {
    List<Integer> borrowed = new ArrayList<>();
    Op op =
        rig.register(
            rig.draft(ctx -> borrowed.add(rig.borrowedConnections()))
                .validate(
                    id -> {
                      borrowed.add(rig.borrowedConnections());
                      return List.of();
                    })
                .authorize(
                    (id, ctx) -> {
                      borrowed.add(rig.borrowedConnections());
                      return Result.ok();
                    }));

    rig.assertCommitted(op.call(1), 1);
    assertThat(borrowed).containsExactly(0, 0, 1);
  }

  @Test
  default void writesNothingForInvalidInput(Rig rig) {
    Op op = rig.register(rig.draft().validate(id -> List.of(new InputError("", "is odd"))));

    rig.assertRolledBack(op.call(1), "VALIDATION_FAILED");
  }

  @Test
  default void commitsOrRollsBackWhatAuthorizeWroteWithTheCall(Rig rig) {
    Op op =
        rig.register(
            rig.draft()
                .authorize(
                    (id, ctx) -> {
                      Sql.update(ctx.connection(), "insert into items values (?)", id + 10);
                      return id == 1 ? Result.forbidden() : Result.ok();
                    }));

    rig.assertRolledBack(op.call(1), "FORBIDDEN");
    assertSuccess(op.call(2));
    assertThat(rig.rows()).containsExactly(2, 12);
  }

  @Test
  default void rollsBackWhenAStatementFailsAndTheHandlerIgnoresIt(Rig rig) {
    Result<Void> result =
        rig.call(
            ctx -> {
              swallow(() -> rig.update(ctx, DUPLICATE));
              swallow(() -> rig.insert(ctx, 2));
            });

    rig.assertRolledBack(result, "UNIQUE_VIOLATION");
  }

  @Test
  default void rollsBackWhenAnInterceptorIgnoresAFailedStatement(Rig rig) {
    rig.builder.interceptor(
        invocation -> {
          Result<?> result = invocation.proceed();
          swallow(() -> rig.update(invocation.context(), DUPLICATE));
          return result;
        });

    rig.assertRolledBack(rig.mutation().call(1), "UNIQUE_VIOLATION");
  }

  @Test
  default void keepsTheHandlersOwnFailureAfterACaughtStatementError(Rig rig) {
    Op op =
        rig.register(
            rig.draft(
                (id, ctx) -> {
                  swallow(() -> rig.update(ctx, DUPLICATE));
                  return Result.failure(Status.CONFLICT, "ACCOUNT_EXISTS", "That account exists.");
                }));

    rig.assertRolledBack(op.call(1), "ACCOUNT_EXISTS");
  }

  /** A monitor would pin a virtual thread to its carrier on Java 21. */
  @Test
  default void holdsNoMonitorWhileAHandlerOrItsHookRuns(Rig rig) {
    List<MonitorInfo> held = new CopyOnWriteArrayList<>();
    Work look =
        ctx -> {
          @SuppressWarnings("deprecation") // Its replacement is newer than Java 17.
          long[] self = {Thread.currentThread().getId()};
          held.addAll(
              List.of(
                  ManagementFactory.getThreadMXBean()
                      .getThreadInfo(self, true, false)[0]
                      .getLockedMonitors()));
        };
    Op inner =
        rig.register(
            rig.draft(look)
                .afterCommit(
                    (receipt, ctx) -> {
                      look.run(ctx);
                      rig.recordHook(receipt.input());
                    }));

    rig.assertCommitted(rig.call(ctx -> inner.call(2).orElseThrow()), 1, 2);
    assertThat(held).isEmpty();
  }
}
