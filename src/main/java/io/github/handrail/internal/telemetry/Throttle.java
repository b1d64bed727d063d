package io.github.handrail.internal.telemetry;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** Lets one warning through each minute. */
final class Throttle {
  private final AtomicLong next = new AtomicLong(System.nanoTime());

  boolean allows() {
    long due = next.get();
    long now = System.nanoTime();
    return now - due >= 0 && next.compareAndSet(due, now + TimeUnit.MINUTES.toNanos(1));
  }
}
