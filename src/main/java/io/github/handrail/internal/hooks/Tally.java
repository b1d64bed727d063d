package io.github.handrail.internal.hooks;

import java.util.List;
import java.util.concurrent.atomic.LongAdder;

/** Counts work in progress without making its threads contend. */
public final class Tally {
  private final LongAdder begun = new Padded();
  private final LongAdder ended = new Padded();

  /** Callers begin hooks and workers end them, so the two counts must not share a cache line. */
  @SuppressWarnings("UnusedVariable")
  private static final class Padded extends LongAdder {
    long a, b, c, d, e, f, g, h;
  }

  public void begin() {
    begun.increment();
  }

  public void end() {
    ended.increment();
  }

  public long open() {
    return open(List.of(this));
  }

  /**
   * Reads every end before any beginning, so zero is exact even while one piece of work begins
   * another, in the same tally or a different one.
   */
  static long open(List<Tally> tallies) {
    long open = 0;
    for (Tally tally : tallies) {
      open -= tally.ended.sum();
    }
    for (Tally tally : tallies) {
      open += tally.begun.sum();
    }
    return open;
  }
}
