package io.github.handrail.internal.jdbc;

import io.github.handrail.internal.dialect.Dialect;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/**
 * Ends one connection's wait for the database once its call must stop. First it cancels the running
 * statement. If the database has still not answered after the call's grace period, it aborts the
 * connection.
 *
 * <p>A cancel is aimed at the connection, not the statement, so a late one would kill whatever runs
 * next. The caller therefore goes on only when no cancel is in flight, or the connection is
 * aborted.
 */
final class Watch implements Watchdog.Watched {
  /** How long to give a canceller before looking again. */
  static final long PAUSE_NANOS = 100_000;

  /** Even a step that starts after the grace period, such as the rollback, gets this long. */
  static final long SHORTEST_STEP_NANOS = 250_000_000;

  private static final long FIRST_REPEAT_NANOS = 10_000_000;
  private static final long LONGEST_REPEAT_NANOS = 1_000_000_000;

  private final Lease lease;
  private final Dialect dialect;
  private final Watchdog watchdog;
  private final SocketTimeout socketTimeout;

  // All guarded by this object's lock.
  private Supervisor supervisor = Supervisor.NONE;
  private boolean committing;
  private int depth;
  private boolean justEntered;
  private long enteredAt;
  private @Nullable Statement running;
  private boolean stopped;
  private long stoppedAt;
  private long nextCancelAt;
  private long repeatNanos;
  private boolean cancelQueued;
  private boolean cancelInFlight;

  Watch(Lease lease) throws SQLException {
    this.lease = lease;
    this.dialect = lease.dialect();
    this.watchdog = lease.database.watchdog;
    this.socketTimeout = new SocketTimeout(lease.connection);
    watchdog.add(this);
  }

  synchronized void superviseBy(Supervisor next) {
    supervisor = next;
    stopped = false;
  }

  /**
   * While committing, only the deadline aborts. Writes that travel with the commit are still
   * cancelled.
   */
  synchronized void setCommitting(boolean now) {
    committing = now;
  }

  /** The caller starts to wait for the database, perhaps for a statement that can be cancelled. */
  void enter(@Nullable Statement statement) {
    Supervisor call;
    synchronized (this) {
      depth++;
      justEntered = true;
      running = statement;
      call = supervisor;
    }
    if (dialect.isRemote()) {
      long left = call.nanosLeft();
      socketTimeout.limitTo(
          left == Long.MAX_VALUE ? left : Math.max(left + call.graceNanos(), SHORTEST_STEP_NANOS));
    }
  }

  void exit() {
    while (!tryExit()) {
      Threads.pause(PAUSE_NANOS);
    }
  }

  private synchronized boolean tryExit() {
    running = null;
    if (cancelInFlight && !lease.isAborted()) {
      return false;
    }
    depth = Math.max(0, depth - 1);
    return true;
  }

  void close() {
    watchdog.remove(this);
    synchronized (this) {
      depth = 0;
      running = null;
    }
    socketTimeout.restore();
  }

  @Override
  public synchronized void poll(long now) {
    // A step is timed from the first poll that sees it, which spares the caller a look at the
    // clock.
    if (justEntered) {
      justEntered = false;
      enteredAt = now;
      nextCancelAt = now;
      repeatNanos = FIRST_REPEAT_NANOS;
    }
    boolean wasStopped = stopped;
    stopped = committing ? supervisor.nanosLeft() <= 0 : supervisor.isStopped();
    stoppedAt = wasStopped ? stoppedAt : now;
    if (depth == 0 || lease.isAborted() || !(stopped || supervisor.isStopped())) {
      return;
    }
    boolean silent =
        stopped
            && now - stoppedAt >= supervisor.graceNanos()
            && now - enteredAt >= SHORTEST_STEP_NANOS;
    if (silent && dialect.isRemote()) {
      lease.abortOn(watchdog.aborts);
    } else if (running != null && !cancelQueued && now - nextCancelAt >= 0) {
      // A driver ignores a cancel that comes too early, so it is repeated, less and less often.
      nextCancelAt = now + repeatNanos;
      repeatNanos = Math.min(2 * repeatNanos, LONGEST_REPEAT_NANOS);
      watchdog.cancels.execute(this::cancel);
      cancelQueued = true;
    }
  }

  private void cancel() {
    Statement statement;
    synchronized (this) {
      // Asked again, because the connection may be working for another call by now.
      statement = supervisor.isStopped() && !lease.isAborted() ? running : null;
      cancelInFlight = statement != null;
    }
    try {
      if (statement != null) {
        dialect.cancel(statement);
      }
    } catch (SQLFeatureNotSupportedException e) {
      // The call stops when the statement ends, or when the connection is aborted.
    } catch (Throwable e) {
      // The failed cancel may yet arrive, so the connection must not be used again.
      lease.abortOn(Runnable::run);
    } finally {
      synchronized (this) {
        cancelQueued = false;
        cancelInFlight = false;
      }
    }
  }
}
