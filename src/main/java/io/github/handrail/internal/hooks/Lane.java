package io.github.handrail.internal.hooks;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * One handler's hooks: a bounded queue, and a bounded number of workers that drain it.
 *
 * <p>Waking a thread costs more than all the rest of a call, so a worker that finds nothing naps
 * briefly before it leaves, and nobody is woken while a worker is <i>searching</i>, that is,
 * present but not running hooks. The invariant: while the queue has a hook and the lane has room
 * for a worker, some worker is searching. Whoever might break it, by adding a hook or by ceasing to
 * search, looks again afterwards. So a hook that blocks holds up no other.
 *
 * <p>While one worker keeps up, more would only take the callers' cores. So a worker that finds
 * another at work stands by, and joins in once the oldest hook is overdue.
 */
public final class Lane {
  private static final long NAP_NANOS = 50_000;
  private static final int NAPS = 2;
  private static final long OVERDUE_NANOS = 200_000;
  // A worker leaves after this many hooks, so that lanes take turns on a small executor.
  private static final int TURN = 4096;

  /** A hook. It is either run or dropped, once, and neither throws. */
  public interface Task extends Runnable {
    /** Returns the {@link System#nanoTime} at which its call ended. */
    long readyNanos();

    void drop();
  }

  public final Places places;
  final Tally tally = new Tally();
  private final Lanes lanes;
  private final int concurrency;
  private final Queue<Task> queue = new ConcurrentLinkedQueue<>();
  private final AtomicInteger workers = new AtomicInteger();
  private final AtomicInteger searching = new AtomicInteger();

  Lane(Lanes lanes, int capacity, int concurrency) {
    this.lanes = lanes;
    this.concurrency = concurrency;
    this.places = new Places(capacity);
  }

  /** Queues a hook in the place that was reserved for it. */
  public void submit(Task task) {
    tally.begin();
    queue.add(task);
    if (lanes.isStopped()) {
      dropWaiting();
    } else {
      wake();
    }
  }

  /** Returns how many hooks are waiting or running. */
  public long pending() {
    return tally.open();
  }

  boolean hasWorkers() {
    return workers.get() > 0;
  }

  void wakeIfWaiting() {
    if (searching.get() == 0 && !queue.isEmpty()) {
      wake();
    }
  }

  private void wake() {
    for (int count; searching.get() == 0 && (count = workers.get()) < concurrency; ) {
      if (workers.compareAndSet(count, count + 1)) {
        searching.incrementAndGet();
        if (!lanes.start(this)) {
          retire();
        }
        return;
      }
    }
  }

  /** The life of one worker, which starts out searching. */
  void work() {
    try {
      for (int naps = 0, done = 0; naps <= NAPS && done < TURN && !lanes.isStopped(); ) {
        long standBy = nanosToStandBy();
        Task task = standBy > 0 ? null : queue.poll();
        if (task != null) {
          done += drain(task, TURN - done);
          naps = 0;
        }
        if (naps++ < NAPS) {
          LockSupport.parkNanos(Math.max(NAP_NANOS, standBy));
        }
      }
    } finally {
      retire();
      if (!lanes.isStopped()) {
        wakeIfWaiting();
      }
    }
  }

  private long nanosToStandBy() {
    Task oldest = queue.peek();
    boolean alone = searching.get() >= workers.get();
    return alone || oldest == null ? 0 : oldest.readyNanos() + OVERDUE_NANOS - System.nanoTime();
  }

  /** Stops searching, runs hooks while there are any, and returns how many. */
  private int drain(Task first, int limit) {
    int done = 0;
    searching.decrementAndGet();
    try {
      for (Task task = first; task != null; ) {
        run(task);
        task = ++done < limit && !lanes.isStopped() ? queue.poll() : null;
      }
    } finally {
      searching.incrementAndGet();
    }
    return done;
  }

  private void run(Task task) {
    places.free();
    wakeIfWaiting();
    try {
      task.run();
    } finally {
      Thread.interrupted(); // One hook's interrupt is not the next one's.
      tally.end();
    }
  }

  private void retire() {
    workers.decrementAndGet();
    searching.decrementAndGet();
  }

  void dropWaiting() {
    for (Task task; (task = queue.poll()) != null; ) {
      places.free();
      task.drop();
      tally.end();
    }
  }
}
