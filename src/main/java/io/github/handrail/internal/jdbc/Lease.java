package io.github.handrail.internal.jdbc;

import static java.util.Objects.requireNonNull;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * A borrowed connection. It goes back as it was lent, or is discarded: auto-commit is never
 * switched on, which would commit, unless the transaction is known to have ended.
 */
public final class Lease implements AutoCloseable {
  /** Stands for the connection's own isolation level. */
  public static final int DEFAULT_ISOLATION = Connection.TRANSACTION_NONE;

  final Database database;
  final Connection connection;
  private final @Nullable Lease lender;
  private @Nullable Deque<Sql.Action> undo;
  private @Nullable Boolean originalAutoCommit;
  private boolean inTransaction;
  private boolean sqlite;
  private boolean lent;
  private boolean ended;

  Lease(Database database, Connection connection, @Nullable Lease lender) {
    this.database = database;
    this.connection = connection;
    this.lender = lender;
  }

  public Connection connection() {
    return connection;
  }

  /** Tells whether it has been closed or discarded. */
  public boolean hasEnded() {
    return ended;
  }

  boolean isLent() {
    return lent;
  }

  Lease lend(Database borrower) throws SQLException {
    if (!connection.getAutoCommit()) {
      throw GuardException.misuse(
          "A handler was called while its caller had a transaction of its own open on"
              + " ctx.connection(). End it and switch auto-commit back on first.");
    }
    lent = true;
    return new Lease(borrower, connection, this);
  }

  public void useAutoCommit() throws SQLException {
    setAutoCommit(true);
  }

  /** Fails a statement when the server says nothing for this long, where there is a server. */
  public void limitSilence(int millis) throws SQLException {
    Dialect dialect = database.dialect(connection);
    if (dialect == Dialect.POSTGRESQL || dialect == Dialect.MARIADB) {
      int original = connection.getNetworkTimeout();
      undoAtClose(() -> connection.setNetworkTimeout(Runnable::run, original));
      connection.setNetworkTimeout(Runnable::run, millis);
    }
  }

  public void begin(boolean readOnly, int isolation) throws SQLException {
    Dialect dialect = database.dialect(connection);
    sqlite = dialect == Dialect.SQLITE;
    // SQLite's driver begins the next transaction inside commit(), and can throw after committing.
    setAutoCommit(sqlite);
    inTransaction = true;
    if (sqlite) {
      // A writer takes its lock at once, because a later upgrade fails without waiting.
      Sql.execute(connection, readOnly ? "begin" : "begin immediate");
      return;
    }
    // Only on PostgreSQL does this both work and cost no round trip.
    if (readOnly && dialect == Dialect.POSTGRESQL && !connection.isReadOnly()) {
      undoAtClose(() -> connection.setReadOnly(false));
      connection.setReadOnly(true);
    }
    if (isolation != DEFAULT_ISOLATION) {
      isolate(dialect, isolation);
    }
  }

  private void isolate(Dialect dialect, int isolation) throws SQLException {
    if (dialect == Dialect.POSTGRESQL) {
      // Ends with the transaction, so it needs no reset and is safe behind a transaction pooler.
      Sql.execute(
          connection,
          switch (isolation) {
            case Connection.TRANSACTION_SERIALIZABLE ->
                "set transaction isolation level serializable";
            case Connection.TRANSACTION_REPEATABLE_READ ->
                "set transaction isolation level repeatable read";
            default -> "set transaction isolation level read committed";
          });
      return;
    }
    int original = connection.getTransactionIsolation();
    if (original != isolation) {
      undoAtClose(() -> connection.setTransactionIsolation(original));
      connection.setTransactionIsolation(isolation);
    }
  }

  private void setAutoCommit(boolean autoCommit) throws SQLException {
    if (connection.getAutoCommit() != autoCommit) {
      if (originalAutoCommit == null) {
        originalAutoCommit = !autoCommit;
      }
      connection.setAutoCommit(autoCommit);
    }
  }

  /** Rolls back what a user of the auto-commit connection began and left open. */
  public void endStrayTransaction() throws SQLException {
    if (!ended && !connection.getAutoCommit()) {
      if (originalAutoCommit == null) {
        originalAutoCommit = true;
      }
      inTransaction = true;
      rollback();
    }
  }

  void undoAtClose(Sql.Action action) {
    if (undo == null) {
      undo = new ArrayDeque<>(2);
    }
    undo.push(action);
  }

  public void commit() throws SQLException {
    if (sqlite) {
      Sql.execute(connection, "commit");
    } else {
      connection.commit();
    }
    inTransaction = false;
  }

  /** Runs a statement whose text ends with {@code commit}. */
  void commitWith(PreparedStatement last) throws SQLException {
    last.execute();
    inTransaction = false;
  }

  /** Rolls back, or else discards the connection so that nobody can commit the work. */
  public void rollback() throws SQLException {
    if (!inTransaction || ended) {
      return;
    }
    try {
      if (sqlite) {
        rollbackSqlite();
      } else {
        connection.rollback();
      }
      inTransaction = false;
    } catch (Throwable e) {
      discard(e);
      throw e;
    }
  }

  private void rollbackSqlite() throws SQLException {
    try {
      Sql.execute(connection, "rollback");
    } catch (SQLException e) {
      // SQLite rolls back by itself after some errors, and then objects to being asked.
      if (!String.valueOf(e.getMessage()).contains("no transaction is active")) {
        throw e;
      }
    }
  }

  @Override
  public void close() throws SQLException {
    rollback();
    if (ended) {
      return;
    }
    try {
      restore();
    } catch (Throwable e) {
      discard(e);
      throw e;
    }
    ended = true;
    if (lender == null) {
      connection.close();
    } else {
      lender.lent = false;
    }
  }

  private void restore() throws SQLException {
    if (undo != null) {
      // Some settings are SQL, which must not open a transaction for the next borrower to find.
      setAutoCommit(true);
      for (Sql.Action action : undo) {
        action.run();
      }
    }
    if (originalAutoCommit != null) {
      setAutoCommit(originalAutoCommit);
    }
  }

  private void discard(Throwable reason) {
    for (Lease lease = this; lease != null; lease = lease.lender) {
      lease.ended = true;
    }
    Eviction.discard(requireNonNull(database.pool), connection, reason);
  }
}
