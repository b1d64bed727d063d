package io.github.handrail.contract;

import static io.github.handrail.contract.Rig.assertFailure;
import static io.github.handrail.support.Faults.raise;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.CallOptions;
import io.github.handrail.Cancellation;
import io.github.handrail.HandlerOptions;
import io.github.handrail.Result;
import io.github.handrail.Status;
import io.github.handrail.contract.Rig.Op;
import io.github.handrail.support.Faults;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Conflict retries. The conflicts here are injected; {@link RowLockContract} has real ones. */
public interface RetryContract {
  private static SQLException conflict() {
    return new SQLException("could not serialize", "40001");
  }

  private static HandlerOptions retrying(int retries) {
    return HandlerOptions.mutation().withConflictRetries(retries);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 2})
  default void givesUpAfterTheAllowedRetries(int retries, Rig rig) {
    var attempts = new AtomicInteger();
    Op op =
        rig.handler()
            .insertsId()
            .does(
                ctx -> {
                  attempts.incrementAndGet();
                  throw conflict();
                })
            .options(retries == 0 ? HandlerOptions.mutation() : retrying(retries))
            .register();

    Result.Failure<?> failure = rig.assertRolledBack(op.call(1), "TRANSACTION_CONFLICT");

    assertThat(failure.status()).isEqualTo(Status.CONFLICT);
    assertThat(failure.retryable()).isTrue();
    assertThat(attempts).hasValue(retries + 1);
  }

  @Test
  default void startsEachAttemptAfreshAfterAConflictAtCommit(Rig rig) {
    var meters = new SimpleMeterRegistry();
    rig.builder.meterRegistry(meters);
    Faults jdbc = rig.faultsAbovePool();
    Op inner = rig.handler().insertsId().register();
    List<UUID> callIds = new ArrayList<>();
    Op op =
        rig.handler()
            .insertsId()
            .does(
                ctx -> {
                  callIds.add(ctx.callId());
                  inner.call(10 + callIds.size()).orElseThrow();
                })
            .options(retrying(5))
            .register();
    jdbc.before(Faults.commit(), raise(conflict()));
    jdbc.before(Faults.commit(), raise(conflict()));

    rig.assertCommitted(op.call(1), 1, 13);
    assertThat(callIds).hasSize(3).containsOnly(callIds.get(0));
    assertThat(
            meters.get("handrail.handler.retried").counters().stream()
                .mapToDouble(c -> c.count())
                .sum())
        .isEqualTo(2);
  }

  @Test
  default void retriesAtTheOutermostCallAloneEvenIfItIgnoredTheConflict(Rig rig) {
    List<String> runs = new ArrayList<>();
    Op inner =
        rig.handler()
            .insertsId()
            .does(
                ctx -> {
                  runs.add("inner");
                  if (runs.size() == 2) {
                    throw conflict();
                  }
                })
            .options(retrying(5))
            .mapFailure(failure -> failure.withCode("BUSY", "Busy."))
            .register();
    Op outer =
        rig.handler()
            .insertsId()
            .does(
                ctx -> {
                  runs.add("outer");
                  inner.call(2);
                })
            .options(retrying(1))
            .register();

    rig.assertCommitted(outer.call(1), 1, 2);
    assertThat(runs).containsExactly("outer", "inner", "outer", "inner");
  }

  @Test
  default void stopsRetryingAtTheDeadline(Rig rig) {
    Op op =
        rig.handler()
            .insertsId()
            .does(Throwables.throwing(conflict()))
            .options(retrying(Integer.MAX_VALUE).withTimeout(Duration.ofMillis(100)))
            .register();

    assertThat(op.call(1).<String>fold(value -> "success", Result.Failure::code))
        .isIn("DEADLINE_EXCEEDED", "TRANSACTION_CONFLICT");
    rig.assertRowsAndHooks();
  }

  @Test
  default void retriesNoOtherFailure(Rig rig) {
    var attempts = new AtomicInteger();
    Op op =
        rig.handler()
            .insertsId()
            .does(
                ctx -> {
                  attempts.incrementAndGet();
                  throw new TimeoutException();
                })
            .options(retrying(5))
            .register();

    rig.assertUnavailable(op.call(1), "DOWNSTREAM_TIMEOUT");
    assertThat(attempts).hasValue(1);
  }

  @Test
  default void neverRerunsANonTransactionalHandler(Rig rig) {
    rig.builder.defaults(HandlerOptions.defaults().withConflictRetries(5));
    Op step = rig.handler().insertsId().register();
    var attempts = new AtomicInteger();
    Op command =
        rig.handler()
            .options(HandlerOptions.nonTransactional())
            .does(
                ctx -> {
                  step.call(attempts.incrementAndGet()).orElseThrow();
                  throw conflict();
                })
            .register();

    assertFailure(command.call(0), "TRANSACTION_CONFLICT");
    rig.assertRowsAndHooks(1);
  }

  @Test
  default void neverRetriesOrRewordsAnUnknownOutcome(Rig rig) {
    Faults jdbc = rig.faultsAbovePool();
    Op op =
        rig.handler()
            .insertsId()
            .options(retrying(5))
            .mapFailure(failure -> failure.withCode("REWORDED", ""))
            .register();
    jdbc.after(Faults.commit(), raise(new SQLException("reply lost", "08006")));

    rig.assertUnknown(op.call(1), 1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"40003", "08007", "57014", "57P01", "HY000"})
  default void reportsAnyOtherErrorAtCommitAsUnknown(String sqlState, Rig rig) {
    Faults jdbc = rig.faultsAbovePool();
    Op op =
        rig.handler()
            .insertsId()
            .does(
                ctx ->
                    jdbc.after(
                        Faults.commit(),
                        () -> {
                          ctx.cancellation().cancel();
                          throw new SQLException("after the fact", sqlState);
                        }))
            .register();

    rig.assertUnknown(
        op.call(1, CallOptions.defaults().withCancellation(Cancellation.create())), 1);
  }
}
