package io.github.handrail.internal.jdbc;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** A result set that leads back only to guarded objects. */
final class GuardedResultSet extends ForwardingResultSet {
  private final @Nullable GuardedStatement statement;

  GuardedResultSet(Guard guard, ResultSet delegate, @Nullable GuardedStatement statement) {
    super(guard, delegate);
    this.statement = statement;
  }

  @Override
  @Nullable Statement running() {
    return statement == null ? null : statement.running();
  }

  @Override
  public @Nullable Statement getStatement() throws SQLException {
    guard.checkAccess();
    return statement;
  }

  @Override
  public boolean isClosed() throws SQLException {
    return guard.hasEnded() || super.isClosed();
  }

  @Override
  public void close() throws SQLException {
    if (!guard.hasEnded()) {
      super.close();
    }
  }
}
