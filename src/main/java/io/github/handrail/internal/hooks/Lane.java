package io.github.handrail.internal.hooks;

import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One handler's hooks: a bounded queue, and a bounded number of workers that drain it. On an
 * executor that may carry its caller's context, a {@link Carrier} takes the queue's role.
 *
 * <p>Waking a thread costs more than all the rest of a call, so a worker that finds nothing naps
 * briefly before it leaves, and nobody is woken while a worker is <i>searching</i>, that is,
 * present but not running hooks. The invariant: while the queue has a hook and the lane has room
 * for a worker, some worker is searching. Whoever might break it, by adding a hook or by ceasing to
 * search, looks again afterwards. So a hook that blocks holds up another for a fraction of a
 * millisecond at most.
 */
public final class Lane {
  private static final long NAP_NANOS = 50_000;
  private static final int NAPS = 2;
  private static final long OVERDUE_NANOS = 200_000;

  // A worker leaves after this many hooks, so that lanes take turns on a small executor.
  private static final int TURN = 4096;

  /** One for each transaction whose hooks may wait. Its last hook frees it on starting. */
  public final Places places;

  /** One permit for each thread that may run this lane's hooks. */
  final Semaphore slots;

  final Set<Carrier> carriers = ConcurrentHashMap.newKeySet();
  final WorkCount work = new WorkCount();
  final HookThreads threads;
  volatile @Nullable WorkerStart latestStart;
  private final Lanes lanes;
  private final int concurrency;
  private final Runnable onBacklog;
  private final Queue<Task> queue = new ConcurrentLinkedQueue<>();
  private final AtomicInteger searching = new AtomicInteger();

  Lane(Lanes lanes, int capacity, int concurrency, Runnable onBacklog) {
    this.lanes = lanes;
    this.threads = lanes.threads;
    this.concurrency = concurrency;
    this.onBacklog = onBacklog;
    this.places = new Places(capacity);
    this.slots = new Semaphore(concurrency, true);
  }

  /** Returns how many hooks are waiting or running. */
  public long pending() {
    return work.open();
  }

  /** Takes a transaction's linked hooks, and its place. Never throws. */
  void submit(Task first) {
    for (Task task = first; task != null; task = task.next) {
      task.isLast = task.next == null;
      work.begin();
    }
    lanes.exit.watch();
    Task rest = threads.mayCarryContext ? Carrier.start(first) : first;
    try {
      while (rest != null) {
        Task next = rest.next;
        queue.add(rest);
        rest.next = null;
        rest = next;
      }
    } catch (OutOfMemoryError e) {
      drop(rest);
    }
    if (lanes.isStopped()) {
      dropWaiting();
    } else {
      wakeIfWaiting();
    }
  }

  void warnIfOverHalfFull() {
    if (places.areScarce()) {
      onBacklog.run();
    }
  }

  /** Starts a worker if one is needed. If none can be had, {@link ExitGuard} tries again. */
  void wakeIfWaiting() {
    if (searching.get() == 0 && !queue.isEmpty() && slots.tryAcquire()) {
      searching.incrementAndGet();
      if (!threads.startWorker(this)) {
        retire();
      }
    }
  }

  /** Starts a worker that could not be started earlier, or that never reached its thread. */
  void recover() {
    WorkerStart start = latestStart;
    if (start != null && start.isOverdue() && start.decide()) {
      retire();
    }
    wakeIfWaiting();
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

  /**
   * Returns how long to leave the queue to the workers that are running hooks. While they keep up,
   * one more would only take processor time from the callers.
   */
  private long nanosToStandBy() {
    Task oldest = queue.peek();
    boolean alone = searching.get() >= concurrency - slots.availablePermits();
    return alone || oldest == null ? 0 : oldest.readyNanos + OVERDUE_NANOS - System.nanoTime();
  }

  /** Stops searching, runs hooks while there are any, and returns how many. */
  private int drain(Task first, int limit) {
    int done = 0;
    searching.decrementAndGet();
    try {
      for (Task task = first; task != null; ) {
        wakeIfWaiting();
        run(task);
        task = ++done < limit && !lanes.isStopped() ? queue.poll() : null;
      }
    } finally {
      searching.incrementAndGet();
    }
    return done;
  }

  /** Runs a hook on a thread that has a slot. Its interrupt and class loader end with it. */
  void run(Task task) {
    if (!task.claim()) {
      return;
    }
    Thread thread = Thread.currentThread();
    ClassLoader loader = thread.getContextClassLoader();
    if (task.isLast) {
      places.free();
    }
    try {
      task.run();
    } finally {
      Thread.interrupted();
      work.end();
      if (!Objects.equals(loader, thread.getContextClassLoader())) {
        thread.setContextClassLoader(loader);
      }
    }
  }

  private void retire() {
    slots.release();
    searching.decrementAndGet();
  }

  /** Stops counting a running hook that will never return, and lets another take its slot. */
  void writeOffRunningHook() {
    work.end();
    slots.release();
    wakeIfWaiting();
  }

  void dropWaiting() {
    for (Task task; (task = queue.poll()) != null; ) {
      dropOne(task);
    }
    for (Carrier carrier : carriers) {
      drop(carrier.takeAll());
    }
  }

  private void drop(@Nullable Task first) {
    for (Task task = first; task != null; task = task.unlink()) {
      dropOne(task);
    }
  }

  private void dropOne(Task task) {
    if (!task.claim()) {
      return;
    }
    if (task.isLast) {
      places.free();
    }
    task.drop();
    work.end();
  }
}
