package io.github.handrail.internal.keys;

import io.github.handrail.internal.jdbc.Supervisor;

/** A time limit on Handrail's own work. No cancellation or interrupt ends it sooner. */
record Limit(long deadline) implements Supervisor {
  static Limit of(long nanos) {
    return new Limit(System.nanoTime() + nanos);
  }

  @Override
  public long nanosLeft() {
    return deadline - System.nanoTime();
  }

  @Override
  public boolean isStoppable() {
    return true;
  }

  @Override
  public boolean isStopped() {
    return nanosLeft() <= 0;
  }

  @Override
  public long graceNanos() {
    return 100_000_000;
  }
}
