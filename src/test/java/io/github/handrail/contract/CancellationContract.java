package io.github.handrail.contract;

import static io.github.handrail.contract.Rig.assertFailure;
import static io.github.handrail.contract.Rig.swallow;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import ch.qos.logback.classic.Level;
import io.github.handrail.CallOptions;
import io.github.handrail.Cancellation;
import io.github.handrail.HandlerContext;
import io.github.handrail.HandlerOptions;
import io.github.handrail.Result;
import io.github.handrail.Status;
import io.github.handrail.contract.Rig.Op;
import io.github.handrail.support.Faults;
import io.github.handrail.support.Logs;
import io.github.handrail.support.Signal;
import io.github.handrail.support.Sql;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Cancellation, the timeout and an interrupt stop a call up to the moment its commit is sent. */
public interface CancellationContract {
  /** The ways to stop a call. Each is set up before the call and strikes from inside it. */
  enum Stop {
    CANCEL("CANCELED"),
    INTERRUPT("CANCELED"),
    TIMEOUT("DEADLINE_EXCEEDED");

    private final String code;

    Stop(String code) {
      this.code = code;
    }

    /** Calls a mutation, and checks that the thread's interrupt flag is as the test left it. */
    Result<Void> call(Op op) {
      CallOptions options =
          switch (this) {
            case CANCEL -> CallOptions.defaults().withCancellation(Cancellation.create());
            case INTERRUPT -> CallOptions.defaults();
            case TIMEOUT -> CallOptions.defaults().withTimeout(Duration.ofMillis(100));
          };
      try {
        return op.call(1, options);
      } finally {
        assertThat(Thread.interrupted()).as("interrupt flag").isEqualTo(this == INTERRUPT);
      }
    }

    void strike(HandlerContext ctx) {
      switch (this) {
        case CANCEL -> ctx.cancellation().cancel();
        case INTERRUPT -> Thread.currentThread().interrupt();
        case TIMEOUT -> runOutTheClock(ctx);
      }
    }
  }

  private static void runOutTheClock(HandlerContext ctx) {
    while (!ctx.remaining().orElseThrow().isZero()) {
      LockSupport.parkNanos(ctx.remaining().orElseThrow().toNanos());
    }
  }

  @Test
  default void borrowsNothingForACallThatIsAlreadyOver(Rig rig) {
    Faults jdbc = rig.faultsAbovePool();
    Op op = rig.handler().insertsId().register();
    var cancellation = Cancellation.create();
    cancellation.cancel();
    jdbc.reset();

    try (var logs = new Logs()) {
      Result<Void> canceled = op.call(1, Rig.NEVER_SLOW.withCancellation(cancellation));

      assertThat(rig.assertRolledBack(canceled, "CANCELED").retryable()).isFalse();
      assertThat(canceled.status()).isEqualTo(Status.CANCELED);
      assertThat(logs.at(Level.INFO)).hasSize(1);
      assertThat(logs.at(Level.WARN)).isEmpty();

      rig.assertUnavailable(
          op.call(1, Rig.NEVER_SLOW.withTimeout(Duration.ZERO)), "DEADLINE_EXCEEDED");
      assertThat(logs.at(Level.WARN)).hasSize(1);
    }
    assertThat(jdbc.steps()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  default void stopsBeforeTheNextStatement(Stop stop, Rig rig) {
    Faults jdbc = rig.faultsAbovePool();
    Op op =
        rig.handler()
            .insertsId()
            .does(
                ctx -> {
                  stop.strike(ctx);
                  rig.update(ctx, "delete from people");
                })
            .register();

    rig.assertRolledBack(stop.call(op), stop.code);
    assertThat(jdbc.steps()).noneMatch(Faults.sql("delete from people"));
  }

  @ParameterizedTest
  @EnumSource
  default void stopsBeforeTheCommit(Stop stop, Rig rig) {
    rig.assertRolledBack(
        stop.call(rig.handler().insertsId().does(stop::strike).register()), stop.code);
  }

  @ParameterizedTest
  @EnumSource(names = {"CANCEL", "TIMEOUT"})
  default void stopsARunningStatementOfANestedCallAndDoomsTheOutermost(Stop stop, Rig rig) {
    rig.usePoolOfOne();
    Faults jdbc = rig.faultsAbovePool();
    String endless = Dialect.endless(rig.kind());
    var finished = new AtomicBoolean();
    Op inner =
        rig.handler()
            .insertsId()
            .does(
                ctx -> {
                  // The stop comes after the last check and before the driver can act on a cancel.
                  jdbc.before(Faults.sql(endless), () -> stop.strike(ctx));
                  rig.query(ctx, endless);
                  finished.set(true);
                })
            .register();

    rig.assertRolledBack(
        stop.call(rig.handler().insertsId().does(ctx -> inner.call(2)).register()), stop.code);

    assertThat(finished).isFalse();
    rig.assertCommitted(rig.handler().insertsId().call(3), 3);
  }

  @Test
  default void stopsARunningWriteWithoutKeepingWhatFollows(Rig rig) {
    Faults jdbc = rig.faultsAbovePool();
    String write = "update accounts set balance = (" + Dialect.endless(rig.kind()) + ")";
    Op op =
        rig.handler()
            .insertsId()
            .does(
                ctx -> {
                  jdbc.before(Faults.sql(write), ctx.cancellation()::cancel);
                  assertThatThrownBy(() -> rig.update(ctx, write));
                  swallow(() -> rig.insert(ctx, 2));
                })
            .register();

    rig.assertRolledBack(Stop.CANCEL.call(op), "CANCELED");
  }

  @Test
  default void stopsARunningStatementOfANonTransactionalHandler(Rig rig) {
    Op op =
        rig.handler()
            .options(HandlerOptions.nonTransactional())
            .does(ctx -> Sql.longs(ctx.connection(), Dialect.endless(rig.kind())))
            .register();

    assertFailure(Stop.TIMEOUT.call(op), "DEADLINE_EXCEEDED");
  }

  @ParameterizedTest
  @EnumSource(names = {"CANCEL", "INTERRUPT"})
  default void succeedsWhenStoppedOnceTheCommitIsSent(Stop stop, Rig rig) {
    Faults jdbc = rig.faultsAbovePool();
    Op op =
        rig.handler()
            .insertsId()
            .does(ctx -> jdbc.before(Faults.commit(), () -> stop.strike(ctx)))
            .register();

    rig.assertCommitted(stop.call(op), 1);
  }

  @Test
  default void succeedsWhenTheTimeoutPassesDuringTheCommit(Rig rig) {
    Faults jdbc = rig.faultsAbovePool();
    Op op =
        rig.handler()
            .insertsId()
            .does(ctx -> jdbc.before(Faults.commit(), () -> runOutTheClock(ctx)))
            .register();
    Result<Void> result;
    // On a slow machine the time can run out before the commit.
    long millis = 100;
    do {
      jdbc.reset();
      result = op.call(1, CallOptions.defaults().withTimeout(Duration.ofMillis(millis)));
      millis *= 2;
    } while (jdbc.steps().stream().noneMatch(Faults.commit()) && millis < 60_000);

    rig.assertCommitted(result, 1);
  }

  @Test
  default void doomsTheOutermostCallWhenOnlyANestedOneIsCanceled(Rig rig) {
    Op inner =
        rig.handler()
            .insertsId()
            .does(
                ctx -> {
                  ctx.cancellation().cancel();
                  ctx.cancellation().throwIfCanceled();
                })
            .register();
    CallOptions own = CallOptions.defaults().withCancellation(Cancellation.create());

    Result<Void> result = rig.handler().insertsId().does(ctx -> inner.call(2, own)).call(1);

    assertThat(result.isSuccess()).isFalse();
    rig.assertRowsAndHooks();
  }

  @Test
  default void givesANestedCallTheEarlierOfTheTwoDeadlines(Rig rig) {
    List<Duration> remaining = new ArrayList<>();
    Op inner =
        rig.handler()
            .insertsId()
            .does(ctx -> remaining.add(ctx.remaining().orElseThrow()))
            .register();
    Op outer =
        rig.handler()
            .insertsId()
            .does(
                ctx -> {
                  inner.call(2, CallOptions.defaults().withTimeout(Duration.ofHours(3)));
                  inner.call(3, CallOptions.defaults().withTimeout(Duration.ofHours(1)));
                })
            .register();

    rig.assertCommitted(
        outer.call(1, CallOptions.defaults().withTimeout(Duration.ofHours(2))), 1, 2, 3);
    assertThat(remaining.get(0)).isBetween(Duration.ofHours(1), Duration.ofHours(2));
    assertThat(remaining.get(1)).isLessThanOrEqualTo(Duration.ofHours(1));
  }

  @Test
  default void reportsAnInterruptedWaitAsCanceledAndRestoresTheFlag(Rig rig) {
    Op op =
        rig.handler()
            .insertsId()
            .does(
                ctx -> {
                  Thread.currentThread().interrupt();
                  Thread.sleep(Signal.PATIENCE.toMillis());
                })
            .register();

    rig.assertRolledBack(Stop.INTERRUPT.call(op), "CANCELED");
  }

  @Test
  default void keepsAnUnrelatedFailureWhenTheCallerHasCanceled(Rig rig) {
    Op op =
        rig.handler()
            .insertsId()
            .does(
                ctx -> {
                  ctx.cancellation().cancel();
                  throw new IllegalStateException("a bug");
                })
            .register();

    rig.assertRolledBack(Stop.CANCEL.call(op), "UNHANDLED_EXCEPTION");
  }

  @Test
  default void waitsForACancelInFlightBeforeGoingOn(Rig rig) {
    Faults jdbc = rig.faultsAbovePool();
    var inFlight = new Signal();
    var overtaken = stallTheNextCancel(jdbc, inFlight);
    Op op =
        rig.handler()
            .insertsId()
            .does(
                ctx -> {
                  jdbc.after(
                      Faults.sql("delete from people"),
                      () -> {
                        ctx.cancellation().cancel();
                        inFlight.await();
                      });

                  rig.update(ctx, "delete from people");
                })
            .register();

    rig.assertRolledBack(Stop.CANCEL.call(op), "CANCELED");
    assertThat(overtaken).isCompletedWithValue(false);
  }

  @Test
  default void waitsForTheHandlersOwnCancelBeforeGivingUpTheConnection(Rig rig) throws Exception {
    Faults jdbc = rig.faultsAbovePool();
    var inFlight = new Signal();
    var overtaken = stallTheNextCancel(jdbc, inFlight);
    Op op =
        rig.handler()
            .insertsId()
            .does(
                ctx -> {
                  Statement statement = ctx.connection().createStatement();

                  Background.start(
                      () -> {
                        statement.cancel();
                        return null;
                      });
                  inFlight.await();
                })
            .register();

    rig.assertCommitted(op.call(1), 1);
    assertThat(overtaken.get()).isFalse();
  }

  /** Holds a cancel up for a while, and tells whether the transaction ended meanwhile. */
  private static CompletableFuture<Boolean> stallTheNextCancel(Faults jdbc, Signal inFlight) {
    var wentOn = new CompletableFuture<Void>();
    var overtaken = new CompletableFuture<Boolean>();
    jdbc.before(Faults.commit().or(Faults.rollback()), () -> wentOn.complete(null));
    jdbc.before(
        // On PostgreSQL the library cancels through the statement's connection.
        Faults.method("Statement.cancel").or(Faults.method("Statement.getConnection")),
        () -> {
          inFlight.fire();
          overtaken.complete(catchThrowable(() -> wentOn.get(200, TimeUnit.MILLISECONDS)) == null);
        });
    return overtaken;
  }
}
