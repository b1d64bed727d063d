package io.github.handrail.internal.jdbc;

import static java.util.Objects.requireNonNull;

import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Statement;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Cancels one connection's running statement once its call must stop.
 *
 * <p>A cancel is aimed at the connection, not the statement, so a late one would kill whatever runs
 * next. The canceller therefore takes the statement out of {@link #running} for as long as it
 * works, and the caller cannot move on until it is back.
 */
final class Watch implements AutoCloseable {
  private final Watchdog watchdog;
  private final AtomicReference<@Nullable Statement> running = new AtomicReference<>();
  private @Nullable Statement armed;
  private @Nullable BooleanSupplier stopped; // Published by the write to running.

  Watch(Watchdog watchdog) {
    this.watchdog = watchdog;
  }

  void arm(Statement statement, BooleanSupplier stopped) {
    this.armed = statement;
    this.stopped = stopped;
    running.setRelease(statement);
  }

  void disarm() {
    while (armed != null && !running.compareAndSet(armed, null)) {
      pause();
    }
    armed = null;
  }

  /** Gives a canceller a moment to finish. An interrupt neither cuts it short nor is lost. */
  static void pause() {
    boolean interrupted = Thread.interrupted();
    LockSupport.parkNanos(100_000);
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void close() {
    disarm();
    watchdog.forget(this);
  }

  void poll() {
    Statement statement = running.get();
    if (statement != null && mustStop()) {
      // A cancel may open a connection of its own, and must not hold up other calls' timeouts.
      Daemons.start("handrail-cancel", () -> cancel(statement));
    }
  }

  private boolean mustStop() {
    return requireNonNull(stopped).getAsBoolean();
  }

  private void cancel(Statement statement) {
    if (!running.compareAndSet(statement, null)) {
      return;
    }
    try {
      // Asked again because the statement may be running for another call by now.
      if (mustStop()) {
        statement.cancel();
      }
    } catch (SQLFeatureNotSupportedException e) {
      // The call stops when the statement ends.
    } catch (SQLException | RuntimeException e) {
      // The failed cancel may yet arrive, so the connection must not be used again.
      Eviction.abort(statement::getConnection);
    } finally {
      running.set(statement);
    }
  }
}
