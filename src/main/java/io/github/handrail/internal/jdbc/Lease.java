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

  private static final int SQLITE_BUSY = 5;

  final Database database;
  final Connection connection;
  private final @Nullable Lease lender;
  private @Nullable Deque<Sql.Action> undo;
  private @Nullable Boolean originalAutoCommit;
  private boolean inTransaction;
  private boolean sqlite;
  private boolean lent;
  private boolean exposed;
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

  /** Tells whether a handler that was called from its holder has it. */
  public boolean isLent() {
    return lent;
  }

  /** Notes that the server may have been reached, or may yet be, other than through the guard. */
  void expose() {
    exposed = true;
  }

  boolean isExposed() {
    return exposed || (lender != null && lender.isExposed());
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
    try {
      inTransaction = !ended && !connection.getAutoCommit();
    } catch (Throwable e) {
      discard(e);
      throw e;
    }
    if (inTransaction && originalAutoCommit == null) {
      originalAutoCommit = true;
    }
    rollback();
  }

  void undoAtClose(Sql.Action action) {
    if (undo == null) {
      undo = new ArrayDeque<>(2);
    }
    undo.push(action);
  }

  public void commit() throws SQLException {
    if (sqlite) {
      commitSqlite();
    } else {
      connection.commit();
    }
    inTransaction = false;
  }

  private void commitSqlite() throws SQLException {
    try {
      Sql.execute(connection, "commit");
    } catch (SQLException e) {
      // A commit that cannot get its lock leaves the transaction open.
      throw SqlFault.isFrom(e, "org.sqlite.") && e.getErrorCode() == SQLITE_BUSY
          ? GuardException.commitRefused(e)
          : e;
    }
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
