package io.github.handrail.internal.jdbc;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Wrapper;
import org.jspecify.annotations.Nullable;

/** What every guarded JDBC object has. The generated subclasses check and forward the rest. */
class Guarded implements Wrapper {
  final Guard guard;
  private final Wrapper delegate;

  Guarded(Guard guard, Wrapper delegate) {
    this.guard = guard;
    this.delegate = delegate;
  }

  @Override
  public final <T> T unwrap(Class<T> type) throws SQLException {
    guard.checkAccess();
    guard.start();
    // Asking for a standard interface is no way round the guard.
    return type.isInstance(this) ? type.cast(this) : guard.unguarded(delegate.unwrap(type));
  }

  @Override
  public final boolean isWrapperFor(Class<?> type) throws SQLException {
    guard.checkAccess();
    return type.isInstance(this) || delegate.isWrapperFor(type);
  }

  /** Wraps a result set that this object produced. */
  final @Nullable ResultSet guarded(@Nullable ResultSet rows) {
    return rows == null
        ? null
        : new GuardedResultSet(guard, rows, this instanceof GuardedStatement s ? s : null);
  }

  /** Returns what the SQL does that this object was prepared with. */
  SqlText prepared() {
    return SqlText.PLAIN;
  }

  /** Returns the driver's statement to cancel while this object waits for the database. */
  @Nullable Statement running() {
    return null;
  }

  /** A statement's batch gets another row, or else is sent or cleared. */
  void noteBatch(boolean grows) {}

  /** Some drivers drop the error of a streamed result when its statement is closed or run again. */
  void drainResult() throws SQLException {}
}
