package io.github.handrail.internal.jdbc;

import java.sql.Connection;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Ends another owner's wait for a silent database, before a lease has the connection and after the
 * lease has let go of it. It only aborts, since nothing would restore a setting that it changed.
 */
public final class OwnerWait implements Watchdog.Watched {
  private final Database database;
  private final Supervisor supervisor;
  private final boolean committing;
  private volatile @Nullable Supplier<Optional<Connection>> connection;
  private volatile boolean ended;
  private volatile boolean abortQueued;

  // Only the watchdog's thread uses these.
  private boolean stopped;
  private long abortAt;

  private OwnerWait(Database database, Supervisor supervisor, boolean committing) {
    this.database = database;
    this.supervisor = supervisor;
    this.committing = committing;
  }

  /**
   * Starts to watch, until {@link #end}. Returns null for a call that nothing can stop.
   *
   * @param committing whether the commit has begun, so that only the deadline counts
   */
  public static @Nullable OwnerWait start(
      Database database, Supervisor supervisor, boolean committing) {
    if (!supervisor.isStoppable()) {
      return null;
    }
    var wait = new OwnerWait(database, supervisor, committing);
    database.watchdog.add(wait);
    return wait;
  }

  /** Says where to find the connection. A later one is that of a transaction begun on the side. */
  public void on(Supplier<Optional<Connection>> source) {
    if (connection == null) {
      connection = source;
    }
  }

  public void end() {
    ended = true;
    database.watchdog.remove(this);
  }

  @Override
  public void poll(long now) {
    if (!stopped) {
      long left = supervisor.nanosLeft();
      stopped = committing ? left <= 0 : supervisor.isStopped();
      long overdue = Math.max(0, -left);
      abortAt = now + Math.max(supervisor.graceNanos() - overdue, Watch.SHORTEST_STEP_NANOS);
    } else if (!abortQueued && now - abortAt >= 0) {
      abortAt = now + Watch.SHORTEST_STEP_NANOS; // The owner may not have its connection yet.
      abortQueued = true;
      database.watchdog.aborts.execute(this::abort);
    }
  }

  private void abort() {
    try {
      Supplier<Optional<Connection>> source = connection;
      Connection found = source == null ? null : source.get().orElse(null);
      if (found != null && !ended) {
        Eviction.abort(database, found, true);
      }
    } catch (RuntimeException e) {
      // The owner has let go of it meanwhile.
    } finally {
      abortQueued = false;
    }
  }
}
