package io.github.handrail.internal.jdbc;

import io.github.handrail.internal.dialect.Sql;
import java.sql.Connection;
import java.sql.SQLClientInfoException;
import java.sql.SQLException;
import java.sql.Savepoint;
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
  /** Undoes the changes of schema and catalog, latest first. */
  private Sql.Action schemaUndo = () -> {};

  private boolean hasMoved;

  GuardedConnection(Guard guard, Connection raw) {
    super(guard, raw);
  }

  @Override
  public void close() {
    guard.close();
  }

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
    // The driver is not asked first, because it does not know of a transaction begun with SQL.
    guard.checkAccess();
    return !guard.isTransactional() && super.getAutoCommit();
  }

  @Override
  public void setAutoCommit(boolean autoCommit) throws SQLException {
    if (autoCommit != getAutoCommit()) {
      checkMayEnd("setAutoCommit(true)");
      super.setAutoCommit(autoCommit);
    }
  }

  @Override
  public void commit() throws SQLException {
    checkMayEnd("commit()");
    super.commit();
  }

  @Override
  public void rollback() throws SQLException {
    checkMayEnd("rollback()");
    super.rollback();
  }

  @Override
  public void setTransactionIsolation(int level) throws SQLException {
    int original = getTransactionIsolation();
    if (level != original) {
      checkMayEnd("A change of isolation");
      change(Connection::setTransactionIsolation, original, level);
    }
  }

  private void checkMayEnd(String call) throws SQLException {
    guard.checkAccess();
    guard.checkMayEnd(call);
  }

  @Override
  public Savepoint setSavepoint() throws SQLException {
    guard.checkAccess();
    return guard.setSavepoint(null);
  }

  @Override
  public Savepoint setSavepoint(String name) throws SQLException {
    guard.checkAccess();
    return guard.setSavepoint(name);
  }

  @Override
  public void rollback(Savepoint savepoint) throws SQLException {
    guard.checkAccess();
    guard.rollbackTo(savepoint);
  }

  @Override
  public void releaseSavepoint(Savepoint savepoint) throws SQLException {
    guard.checkAccess();
    guard.release(savepoint);
  }

  @Override
  public void setReadOnly(boolean readOnly) throws SQLException {
    change(Connection::setReadOnly, isReadOnly(), readOnly);
  }

  @Override
  public void setCatalog(String catalog) throws SQLException {
    moveTo(Connection::setCatalog, getCatalog(), catalog);
  }

  @Override
  public void setSchema(String schema) throws SQLException {
    moveTo(Connection::setSchema, getSchema(), schema);
  }

  private void moveTo(Setter<String> setter, String original, String name) throws SQLException {
    if (Objects.equals(original, name)) {
      return;
    }
    guard.checkRestorable();
    guard.flushWrites();
    guard.send(() -> guard.dialect.beforeSetSchema(guard.raw, this::undoWithSchema));
    set(setter, name);
    undoWithSchema(() -> setter.set(guard.raw, original));
  }

  private void undoWithSchema(Sql.Action undo) {
    hasMoved = true;
    Sql.Action earlier = schemaUndo;
    schemaUndo =
        () -> {
          undo.run();
          earlier.run();
        };
    guard.undoAtClose(undo);
  }

  void restoreSchema() throws SQLException {
    if (hasMoved) {
      guard.flushWrites();
      guard.send(schemaUndo);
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
    set(setter, value);
    guard.undoAtClose(() -> setter.set(guard.raw, original));
  }

  private <T extends @Nullable Object> void set(Setter<T> setter, T value) throws SQLException {
    try {
      guard.lease.run(null, () -> setter.set(guard.raw, value));
    } catch (SQLException e) {
      guard.notice(e);
      throw e;
    }
  }

  private interface Setter<T extends @Nullable Object> {
    void set(Connection raw, T value) throws SQLException;
  }
}
