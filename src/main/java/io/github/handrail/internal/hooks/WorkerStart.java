package io.github.handrail.internal.hooks;

import java.util.concurrent.TimeUnit;

/**
 * A worker on its way to a thread. On a full heap a pool may lose a task, or throw after taking it.
 * Either would leave the lane's count of workers wrong for good, so a start runs or is given up,
 * and never both.
 */
final class WorkerStart implements Runnable {
  private static final long OVERDUE_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final long createdAt = System.nanoTime();
  private final Runnable worker;
  private boolean decided;

  WorkerStart(Runnable worker) {
    this.worker = worker;
  }

  @Override
  public void run() {
    if (decide()) {
      worker.run();
    }
  }

  boolean isOverdue() {
    return System.nanoTime() - createdAt > OVERDUE_NANOS;
  }

  /** Returns true only once: to the thread that runs the worker, or to one that gives it up. */
  synchronized boolean decide() {
    boolean first = !decided;
    decided = true;
    return first;
  }
}
