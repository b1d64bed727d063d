package io.github.handrail.internal.jdbc;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/**
 * Polls the watches that are open. Polling makes a timeout cost no timer, and it repeats a cancel
 * that came too early for the driver. The thread exists only while there is something to watch.
 */
final class Watchdog {
  private static final long TICK_NANOS = 10_000_000;
  private static final int IDLE_TICKS = 20;

  private final Set<Watch> watches = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean running = new AtomicBoolean();

  Watch open() {
    var watch = new Watch(this);
    watches.add(watch);
    if (!running.get() && running.compareAndSet(false, true)) {
      try {
        Daemons.start("handrail-watchdog", this::run);
      } catch (Throwable e) {
        running.set(false);
        forget(watch);
        throw e;
      }
    }
    return watch;
  }

  void forget(Watch watch) {
    watches.remove(watch);
  }

  private void run() {
    do {
      try {
        for (int idle = 0; idle < IDLE_TICKS; idle = watches.isEmpty() ? idle + 1 : 0) {
          LockSupport.parkNanos(TICK_NANOS);
          Thread.interrupted();
          watches.forEach(Watch::poll);
        }
      } finally {
        running.set(false);
      }
    } while (!watches.isEmpty() && running.compareAndSet(false, true));
  }
}
