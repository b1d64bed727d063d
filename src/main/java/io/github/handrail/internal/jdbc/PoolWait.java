package io.github.handrail.internal.jdbc;

import io.github.handrail.internal.dialect.Sql;
import java.sql.SQLException;

/**
 * Ends a wait for a pooled connection when its call must stop. JDBC has no way to, but every pool
 * gives up when interrupted. So the thread is interrupted, only while it is parked inside the pool,
 * and the interrupt is cleared before the application's code runs again.
 */
public final class PoolWait implements Watchdog.Watched {
  private final Thread thread = Thread.currentThread();
  private final Supervisor supervisor;
  private boolean waiting = true;
  private boolean interrupted;

  private PoolWait(Supervisor supervisor) {
    this.supervisor = supervisor;
  }

  /** Runs something that borrows a connection. */
  public static <T> T run(Watchdog watchdog, Supervisor supervisor, Sql.Work<T> borrow)
      throws SQLException {
    if (!supervisor.isStoppable()) {
      return borrow.run();
    }
    var wait = new PoolWait(supervisor);
    watchdog.add(wait);
    try {
      return borrow.run();
    } catch (SQLException | RuntimeException e) {
      if (wait.end()) {
        // The pool's exception would pass for the caller's interrupt.
        throw GuardException.stopped();
      }
      throw e;
    } finally {
      wait.end();
      watchdog.remove(wait);
    }
  }

  @Override
  public synchronized void poll(long now) {
    if (waiting && supervisor.isStopped() && !thread.isInterrupted() && isParked()) {
      interrupted = true;
      thread.interrupt();
    }
  }

  private boolean isParked() {
    Thread.State state = thread.getState();
    return state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING;
  }

  /** Returns whether the wait was cut short. */
  private synchronized boolean end() {
    if (waiting && interrupted) {
      Thread.interrupted();
    }
    waiting = false;
    return interrupted;
  }
}
