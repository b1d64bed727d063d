package io.github.handrail.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.CallOptions;
import io.github.handrail.Cancellation;
import io.github.handrail.Result;
import io.github.handrail.contract.Rig.Op;
import io.github.handrail.support.Faults;
import io.github.handrail.support.Relay;
import io.github.handrail.support.Signal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A network that drops every packet and sends no reset holds up no call that has a timeout. */
public interface SilentNetworkContract {
  Duration TIMEOUT = Duration.ofSeconds(1);

  /** The promise is 1.5 seconds. The rest allows for a busy machine, and a hang takes minutes. */
  Duration OVERRUN = Duration.ofSeconds(4);

  /** Each step has a pool, a relay and a row of its own, so that all can wait at the same time. */
  @ParameterizedTest
  @CsvSource({"false, true", "false, false", "true, true"})
  default void returnsATrueResultWithSilenceAtEveryJdbcStep(boolean keyed, boolean commits, Rig rig)
      throws Exception {
    List<Faults.Step> steps;
    try (var healthy = new SilentCall(rig, keyed, commits, 0)) {
      steps = healthy.stepsThatMayWait();
    }
    assertThat(steps).anyMatch(Faults.sql("insert")).hasSizeGreaterThan(5);
    List<SilentCall> calls = new ArrayList<>();
    List<Background<Void>> checks = new ArrayList<>();
    try {
      for (int i = 0; i < steps.size(); i++) {
        var call = new SilentCall(rig, keyed, commits, i + 1);
        calls.add(call);
        call.stepsThatMayWait();
        int step = i;
        checks.add(Background.start(() -> call.checkWithSilenceAt(step)));
      }
      for (Background<Void> check : checks) {
        check.join();
      }
    } finally {
      calls.forEach(SilentCall::close);
    }
  }

  @Test
  default void stopsWaitingForASilentServerWhenCanceled(Rig rig) throws Exception {
    Relay relay = rig.useRelay();
    Faults jdbc = rig.faultsAbovePool();
    var cancellation = Cancellation.create();
    Op op = rig.handler().insertsId().does(ctx -> rig.update(ctx, "delete from people")).register();
    jdbc.before(
        Faults.sql("delete from people"),
        () -> {
          relay.goSilent();
          cancellation.cancel();
        });

    long start = System.nanoTime();
    Result<Void> result =
        Background.start(() -> op.call(1, CallOptions.defaults().withCancellation(cancellation)))
            .join();

    assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(OVERRUN.multipliedBy(2));
    relay.close();
    rig.assertRolledBack(result, "CANCELED");
  }

  @Test
  default void startsFewThreadsForAHundredCallsOnASilentNetwork(Rig rig) throws Exception {
    Relay relay = rig.useRelay();
    var connected = new CountDownLatch(10);
    var silent = new Signal();
    Op op =
        rig.handler()
            .does(
                ctx -> {
                  rig.query(ctx, "select id from accounts");
                  connected.countDown();
                  silent.await();
                })
            .insertsId()
            .register();
    CallOptions brief = Rig.NEVER_SLOW.withTimeout(Duration.ofSeconds(4));
    Set<Thread> before = libraryThreads();
    List<Background<Result<Void>>> calls =
        IntStream.range(0, 100).mapToObj(id -> Background.start(() -> op.call(id, brief))).toList();
    connected.await(2, TimeUnit.SECONDS); // A slow server may not fill the pool in time.
    relay.goSilent();
    silent.fire();

    Set<Thread> started = new HashSet<>();
    for (Background<Result<Void>> call : calls) {
      Rig.assertFailure(call.join(), "DEADLINE_EXCEEDED");
      started.addAll(libraryThreads());
    }

    started.removeAll(before);
    assertThat(started).hasSizeBetween(1, 30);
    relay.close();
    rig.assertRowsAndHooks();
  }

  private static Set<Thread> libraryThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().startsWith("handrail-"))
        .collect(Collectors.toSet());
  }
}
