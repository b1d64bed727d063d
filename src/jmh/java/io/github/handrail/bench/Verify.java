package io.github.handrail.bench;

import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/** Checks that end the run when a contender did other work than it was timed for. */
final class Verify {
  private static final long PATIENCE = TimeUnit.SECONDS.toNanos(60);

  private Verify() {}

  static void equal(String what, Object expected, Object actual) {
    if (!expected.equals(actual)) {
      throw new IllegalStateException(what + ": expected " + expected + " but saw " + actual);
    }
  }

  /** Waits until a count has risen to the expected value, and fails if it passes it. */
  @SuppressWarnings("ThreadPriorityCheck") // Sleeping would add to the measured time.
  static void reaches(String what, long expected, LongSupplier count) {
    long deadline = System.nanoTime() + PATIENCE;
    while (count.getAsLong() < expected && System.nanoTime() < deadline) {
      Thread.yield();
    }
    equal(what, expected, count.getAsLong());
  }

  /** Checks that the rig's timers saw this many calls, and as many hooks if any. */
  static void metered(Rig rig, long calls) {
    equal("timed calls", calls, count(rig.meters(), "handrail.handler.duration"));
    if (rig.hook() != null) {
      reaches("timed hooks", calls, () -> count(rig.meters(), "handrail.hook.duration"));
    }
  }

  /** Sums the counters or timers of one name; the first measurement of either is its count. */
  static long count(MeterRegistry meters, String name) {
    long sum = 0;
    for (Meter meter : meters.find(name).meters()) {
      sum += (long) meter.measure().iterator().next().getValue();
    }
    return sum;
  }
}
