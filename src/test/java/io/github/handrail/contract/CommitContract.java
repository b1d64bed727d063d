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
        rig.handler()
            .insertsId()
            .does(ctx -> assertThat(rig.rows()).isEmpty())
            .afterCommit(
                (receipt, ctx) -> {
                  seen.addAll(rig.rows());
                  hookThread.set(Thread.currentThread());
                  rig.recordHook(receipt.input());
                })
            .register();

    rig.assertCommitted(op.call(1), 1);
    assertThat(seen).containsExactly(1);
    assertThat(hookThread.get()).isNotSameAs(Thread.currentThread());
  }

  @Test
  default void returnsAndFreesTheConnectionWhileTheHookIsBlocked(Rig rig) {
    var started = new Signal();
    var release = new Signal();
    Op op =
        rig.handler()
            .insertsId()
            .afterCommit(
                (receipt, ctx) -> {
                  started.fire();
                  release.await();
                  rig.recordHook(receipt.input());
                })
            .register();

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
        rig.handler()
            .insertsId()
            .afterCommit(
                (receipt, ctx) -> {
                  rig.recordHook(receipt.input());
                  Throwables.rethrow(thrown);
                })
            .register();
    Op outer =
        rig.handler()
            .insertsId()
            .does(ctx -> inner.call(2).orElseThrow())
            .options(HandlerOptions.mutation().withConflictRetries(3))
            .register();

    rig.assertCommitted(outer.call(1), 1, 2);
    rig.assertCommitted(inner.call(3), 1, 2, 3);
  }

  @Test
  default void rollsBackWhenExecuteReturnsAFailure(Rig rig) {
    rig.assertRolledBack(
        rig.handler().insertsId().returns((id, ctx) -> Result.conflict()).call(1), "CONFLICT");
  }

  @Test
  default void rollsBackWhenExecuteThrowsACheckedException(Rig rig) {
    var thrown = new IOException("disk");

    Result<Void> result = rig.handler().insertsId().does(Throwables.throwing(thrown)).call(1);

    assertThat(rig.assertRolledBack(result, "UNHANDLED_EXCEPTION").cause()).containsSame(thrown);
  }

  @Test
  default void rollsBackAndRethrowsAnError(Rig rig) {
    rig.usePoolOfOne();
    var error = new OutOfMemoryError("pretend");

    assertThatThrownBy(() -> rig.handler().insertsId().does(Throwables.throwing(error)).call(1))
        .isSameAs(error);

    rig.assertCommitted(rig.handler().insertsId().call(2), 2);
  }

  @Test
  default void rollsBackWhenExecuteReturnsNull(Rig rig) {
    rig.assertRefused(rig.handler().insertsId().returns((id, ctx) -> null).call(1), "null");
  }

  @Test
  default void borrowsNothingForACallWithoutTheScope(Rig rig) {
    Faults jdbc = rig.faultsAbovePool();
    Op op =
        rig.handler()
            .insertsId()
            .options(HandlerOptions.mutation().withScopes(ScopeRequirement.anyOf("items.write")))
            .register();
    jdbc.reset();

    rig.assertRolledBack(op.call(1), "FORBIDDEN");
    assertThat(jdbc.steps()).isEmpty();
  }

  @Test
  default void holdsNoConnectionForValidateOrAnAuthorizeThatNeedsNone(Rig rig) {
    List<Integer> borrowed = new ArrayList<>();
    Op op =
        rig.handler()
            .insertsId()
            .does(ctx -> borrowed.add(rig.borrowedConnections()))
            .validate(
                id -> {
                  borrowed.add(rig.borrowedConnections());
                  return List.of();
                })
            .authorize(
                (id, ctx) -> {
                  borrowed.add(rig.borrowedConnections());
                  return Result.ok();
                })
            .register();

    rig.assertCommitted(op.call(1), 1);
    assertThat(borrowed).containsExactly(0, 0, 1);
  }

  @Test
  default void writesNothingForInvalidInput(Rig rig) {
    Op op =
        rig.handler().insertsId().validate(id -> List.of(new InputError("", "is odd"))).register();

    rig.assertRolledBack(op.call(1), "VALIDATION_FAILED");
  }

  @Test
  default void commitsOrRollsBackWhatAuthorizeWroteWithTheCall(Rig rig) {
    Op op =
        rig.handler()
            .insertsId()
            .authorize(
                (id, ctx) -> {
                  Sql.update(ctx.connection(), "insert into items values (?)", id + 10);
                  return id == 1 ? Result.forbidden() : Result.ok();
                })
            .register();

    rig.assertRolledBack(op.call(1), "FORBIDDEN");
    assertSuccess(op.call(2));
    assertThat(rig.rows()).containsExactly(2, 12);
  }

  @Test
  default void rollsBackWhenAStatementFailsAndTheHandlerIgnoresIt(Rig rig) {
    Result<Void> result =
        rig.handler()
            .insertsId()
            .does(
                ctx -> {
                  swallow(() -> rig.update(ctx, DUPLICATE));
                  swallow(() -> rig.insert(ctx, 2));
                })
            .call(1);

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

    rig.assertRolledBack(rig.handler().insertsId().call(1), "UNIQUE_VIOLATION");
  }

  @Test
  default void keepsTheHandlersOwnFailureAfterACaughtStatementError(Rig rig) {
    Op op =
        rig.handler()
            .insertsId()
            .returns(
                (id, ctx) -> {
                  swallow(() -> rig.update(ctx, DUPLICATE));
                  return Result.failure(Status.CONFLICT, "ACCOUNT_EXISTS", "That account exists.");
                })
            .register();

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
        rig.handler()
            .insertsId()
            .does(look)
            .afterCommit(
                (receipt, ctx) -> {
                  look.run(ctx);
                  rig.recordHook(receipt.input());
                })
            .register();

    rig.assertCommitted(
        rig.handler().insertsId().does(ctx -> inner.call(2).orElseThrow()).call(1), 1, 2);
    assertThat(held).isEmpty();
  }
}
