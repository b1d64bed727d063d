package io.github.handrail.internal.jdbc;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/**
 * Polls the calls that are waiting for a database and may have to stop. Polling makes a timeout
 * cost no timer. Its threads exist only while they have work.
 */
public final class Watchdog {
  private static final long TICK_NANOS = 10_000_000;
  private static final int IDLE_TICKS = 20;

  /** Something to look at on each tick. */
  interface Watched {
    /** Must not block. */
    void poll(long now);
  }

  // On a silent network a cancel blocks for long, so aborts have threads of their own.
  final Executor cancels = threads("handrail-cancel", 8);
  final Executor aborts = threads("handrail-abort", 8);

  private final Set<Watched> watched = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean running = new AtomicBoolean();

  private static Executor threads(String name, int count) {
    var pool =
        new ThreadPoolExecutor(
            count,
            count,
            TICK_NANOS * IDLE_TICKS,
            TimeUnit.NANOSECONDS,
            new LinkedBlockingQueue<>(),
            work -> Threads.daemon(name, work));
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }

  void add(Watched item) {
    watched.add(item);
    if (!running.get() && running.compareAndSet(false, true)) {
      try {
        Threads.daemon("handrail-watchdog", this::run).start();
      } catch (Throwable e) {
        running.set(false);
        remove(item);
        throw e;
      }
    }
  }

  void remove(Watched item) {
    watched.remove(item);
  }

  private void run() {
    do {
      for (int idle = 0; idle < IDLE_TICKS; idle = watched.isEmpty() ? idle + 1 : 0) {
        LockSupport.parkNanos(TICK_NANOS);
        Thread.interrupted();
        try {
          long now = System.nanoTime();
          watched.forEach(item -> item.poll(now));
        } catch (Throwable outOfMemoryOrThreads) {
          // Every timeout depends on this thread, so it tries again at the next tick.
        }
      }
      running.set(false);
    } while (!watched.isEmpty() && running.compareAndSet(false, true));
  }
}
