package io.github.handrail.internal.hooks;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** One hook, as a lane sees it. It is either run or dropped, once. */
public abstract class Task {
  final Lane lane;

  /** The {@link System#nanoTime} at which its call ended. */
  final long readyNanos;

  /** The transaction's next hook in the same lane. Linking them takes no memory after a commit. */
  @Nullable Task next;

  /** Whether the transaction's place in the lane comes free when this hook starts. */
  boolean isLast;

  /** Null if the clock could not be read at the commit. */
  protected @Nullable Instant committedAt;

  private boolean claimed;

  protected Task(Lane lane, long readyNanos) {
    this.lane = lane;
    this.readyNanos = readyNanos;
  }

  protected abstract void run();

  /** Counts the hook as lost. Never throws. */
  protected abstract void drop();

  /** True only once. A queue may throw for lack of memory after it has taken the hook. */
  final synchronized boolean claim() {
    boolean first = !claimed;
    claimed = true;
    return first;
  }

  final @Nullable Task unlink() {
    Task rest = next;
    next = null;
    return rest;
  }
}
