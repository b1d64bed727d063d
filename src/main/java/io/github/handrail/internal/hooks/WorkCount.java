package io.github.handrail.internal.hooks;

import java.util.List;
import java.util.concurrent.atomic.LongAdder;

/** Counts work in progress without making its threads contend. */
public final class WorkCount {
  private final LongAdder begun = new Padded();
  private final LongAdder ended = new Padded();

  /** Callers begin hooks and workers end them, so the two counts must not share a cache line. */
  @SuppressWarnings({"UnusedVariable", "MultiVariableDeclaration", "serial"})
  private static final class Padded extends LongAdder {
    long a, b, c, d, e, f, g, h;
  }

  public void begin() {
    begun.increment();
  }

  public void end() {
    ended.increment();
  }

  long begun() {
    return begun.sum();
  }

  public long open() {
    return open(List.of(this));
  }

  /**
   * Reads every end before any beginning, so zero is exact even while one piece of work begins
   * another, in the same count or a different one.
   */
  static long open(List<WorkCount> counts) {
    long open = 0;
    for (WorkCount work : counts) {
      open -= work.ended.sum();
    }
    for (WorkCount work : counts) {
      open += work.begun.sum();
    }
    return open;
  }
}
