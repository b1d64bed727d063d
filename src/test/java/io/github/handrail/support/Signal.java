package io.github.handrail.support;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** A one-time event between threads. A wait that would hang fails the test instead. */
public final class Signal {
  /** How long a test waits for something that must happen, even on an overloaded machine. */
  public static final Duration PATIENCE = Duration.ofSeconds(60);

  private final CountDownLatch latch = new CountDownLatch(1);

  public void fire() {
    latch.countDown();
  }

  public boolean hasFired() {
    return latch.getCount() == 0;
  }

  public void await() {
    try {
      if (!latch.await(PATIENCE.toMillis(), TimeUnit.MILLISECONDS)) {
        throw new AssertionError("No signal within " + PATIENCE);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new AssertionError("Interrupted while waiting for a signal", e);
    }
  }
}
