package io.github.handrail;

import static java.util.Objects.requireNonNull;

import io.github.handrail.internal.jdbc.Daemons;
import io.github.handrail.internal.jdbc.ExpiredKeys;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/**
 * Purges expired keys in the background. Keyed calls start it, so an idle registry does nothing.
 */
final class KeyPurge {
  private static final long LONGEST_INTERVAL_NANOS = TimeUnit.MINUTES.toNanos(1);

  private final AtomicBoolean running = new AtomicBoolean();
  private volatile long dueAt = System.nanoTime();

  /** Never throws. */
  void startIfDue(Services services) {
    if (System.nanoTime() - dueAt >= 0 && running.compareAndSet(false, true)) {
      try {
        Daemons.start("handrail-key-purge", () -> run(services));
      } catch (Throwable e) {
        finish(services);
        services.sinks.purgeFailed(e);
      }
    }
  }

  private void run(Services services) {
    try {
      for (boolean more = true; more && services.admit(); ) {
        long start = System.nanoTime();
        try {
          more = ExpiredKeys.deleteSome(services.database);
        } finally {
          services.busy.end();
        }
        // Leaves the database, and SQLite's one write lock, to calls most of the time.
        LockSupport.parkNanos(more ? 2 * (System.nanoTime() - start) : 0);
      }
    } catch (Throwable e) {
      services.sinks.purgeFailed(e);
    } finally {
      finish(services);
    }
  }

  private void finish(Services services) {
    long retention = requireNonNull(services.idempotency).retention.toNanos();
    dueAt = System.nanoTime() + Math.min(retention, LONGEST_INTERVAL_NANOS);
    running.set(false);
  }
}
