package io.github.handrail.internal.hooks;

import java.util.concurrent.atomic.AtomicLongArray;

/**
 * The room in a lane. A semaphore would do, but callers and workers would slow each other down on
 * its one counter. Here each side has a counter on a cache line of its own, and a caller reads the
 * workers' only when the value that it last saw leaves no room.
 */
public final class Places {
  private static final int TAKEN = 16;
  private static final int FREED_WHEN_SEEN = 17;
  private static final int FREED = 32;

  private final AtomicLongArray counts = new AtomicLongArray(48);
  private final int capacity;

  Places(int capacity) {
    this.capacity = capacity;
  }

  /** Takes a place if one is free. */
  public boolean tryTake() {
    for (long taken = counts.get(TAKEN);
        fewerHeldThan(capacity, taken);
        taken = counts.get(TAKEN)) {
      if (counts.compareAndSet(TAKEN, taken, taken + 1)) {
        return true;
      }
    }
    return false;
  }

  public void free() {
    counts.incrementAndGet(FREED);
  }

  /** Tells whether more than half of the places are held. */
  public boolean areScarce() {
    return !fewerHeldThan(capacity - capacity / 2 + 1, counts.get(TAKEN));
  }

  private boolean fewerHeldThan(int limit, long taken) {
    if (taken - counts.getOpaque(FREED_WHEN_SEEN) < limit) {
      return true;
    }
    long freed = counts.get(FREED);
    counts.setOpaque(FREED_WHEN_SEEN, freed);
    return taken - freed < limit;
  }
}
