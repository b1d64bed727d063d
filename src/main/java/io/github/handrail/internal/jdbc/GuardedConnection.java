package io.github.handrail.internal.jdbc;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLClientInfoException;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The connection that a handler sees. In a transaction it refuses whatever would end it; in
 * auto-commit mode the user may run transactions of their own. Changed settings are put back.
 */
final class GuardedConnection extends ForwardingConnection {
  GuardedConnection(Guard guard, Connection raw) {
    super(guard, raw);
  }

  @Override
  public void close() {}

  @Override
  public boolean isClosed() throws SQLException {
    return guard.hasEnded() || guard.raw.isClosed();
  }

  @Override
  public void beginRequest() {}

  @Override
  public void endRequest() {}

  @Override
  public void abort(Executor executor) throws SQLException {
    throw guard.forbid("Handrail owns this connection. To stop a call, use a Cancellation.");
  }

  @Override
  public boolean getAutoCommit() throws SQLException {
    // The driver is not asked first, because SQLite's is not told of the transaction.
    guard.checkAccess();
    return !guard.transactional && super.getAutoCommit();
  }

  @Override
  public void setAutoCommit(boolean autoCommit) throws SQLException {
    if (autoCommit != getAutoCommit()) {
      checkNotOurs("setAutoCommit(true)");
      super.setAutoCommit(autoCommit);
    }
  }

  @Override
  public void commit() throws SQLException {
    checkNotOurs("commit()");
    super.commit();
  }

  @Override
  public void rollback() throws SQLException {
    checkNotOurs("rollback()");
    super.rollback();
  }

  @Override
  public void setTransactionIsolation(int level) throws SQLException {
    int original = getTransactionIsolation();
    if (level != original) {
      checkNotOurs("A change of isolation");
      change(Connection::setTransactionIsolation, original, level);
    }
  }

  private void checkHeld() throws SQLException {
    guard.checkAccess();
    guard.checkNotLent();
  }

  private void checkNotOurs(String what) throws SQLException {
    checkHeld();
    if (guard.transactional) {
      throw guard.forbid(
          what
              + " is refused because Handrail owns this transaction. Return a success to commit or"
              + " a failure to roll back, and set the isolation in HandlerOptions.");
    }
  }

  @Override
  public Savepoint setSavepoint() throws SQLException {
    checkHeld();
    return guard.transactional
        ? guard.savepoints().set(Savepoints.Origin.JDBC, null)
        : super.setSavepoint();
  }

  @Override
  public Savepoint setSavepoint(String name) throws SQLException {
    checkHeld();
    return guard.transactional
        ? guard.savepoints().set(Savepoints.Origin.JDBC, name)
        : super.setSavepoint(name);
  }

  @Override
  public void rollback(Savepoint savepoint) throws SQLException {
    checkHeld();
    if (guard.transactional) {
      guard.savepoints().rollbackTo(guard.savepoints().own(savepoint));
    } else {
      super.rollback(savepoint);
    }
  }

  @Override
  public void releaseSavepoint(Savepoint savepoint) throws SQLException {
    checkHeld();
    if (guard.transactional) {
      guard.savepoints().release(guard.savepoints().own(savepoint));
    } else {
      super.releaseSavepoint(savepoint);
    }
  }

  @Override
  public void setReadOnly(boolean readOnly) throws SQLException {
    change(Connection::setReadOnly, isReadOnly(), readOnly);
  }

  @Override
  public void setCatalog(String catalog) throws SQLException {
    change(Connection::setCatalog, getCatalog(), catalog);
  }

  @Override
  public void setSchema(String schema) throws SQLException {
    String original = getSchema();
    if (guard.dialect == Dialect.POSTGRESQL && !Objects.equals(original, schema)) {
      restoreSearchPathAtClose();
    }
    change(Connection::setSchema, original, schema);
  }

  /** The schema is only the path's first entry, and setting it drops the others. */
  private void restoreSearchPathAtClose() throws SQLException {
    try (Statement show = createStatement();
        ResultSet row = show.executeQuery("show search_path")) {
      row.next();
      String path = row.getString(1);
      guard.undoAtClose(
          () -> {
            try (var set =
                guard.raw.prepareStatement("select set_config('search_path', ?, false)")) {
              set.setString(1, path);
              set.execute();
            }
          });
    }
  }

  @Override
  public void setHoldability(int holdability) throws SQLException {
    change(Connection::setHoldability, getHoldability(), holdability);
  }

  @Override
  public void setTypeMap(Map<String, Class<?>> map) throws SQLException {
    change(Connection::setTypeMap, getTypeMap(), map);
  }

  @Override
  public void setNetworkTimeout(Executor executor, int millis) throws SQLException {
    change((raw, value) -> raw.setNetworkTimeout(executor, value), getNetworkTimeout(), millis);
  }

  @Override
  public void setClientInfo(String name, String value) throws SQLClientInfoException {
    asClientInfo(() -> change((raw, v) -> raw.setClientInfo(name, v), getClientInfo(name), value));
  }

  @Override
  public void setClientInfo(Properties all) throws SQLClientInfoException {
    asClientInfo(
        () -> change(Connection::setClientInfo, (Properties) getClientInfo().clone(), all));
  }

  private static void asClientInfo(Sql.Action action) throws SQLClientInfoException {
    try {
      action.run();
    } catch (SQLException e) {
      throw new SQLClientInfoException(Map.of(), e);
    }
  }

  private <T extends @Nullable Object> void change(Setter<T> setter, T original, T value)
      throws SQLException {
    if (Objects.equals(original, value)) {
      return;
    }
    guard.checkRestorable();
    try {
      setter.set(guard.raw, value);
    } catch (SQLException e) {
      guard.notice(e);
      throw e;
    }
    guard.undoAtClose(() -> setter.set(guard.raw, original));
  }

  private interface Setter<T extends @Nullable Object> {
    void set(Connection raw, T value) throws SQLException;
  }
}
