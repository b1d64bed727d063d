package io.github.handrail.internal.jdbc;

import java.sql.Blob;
import java.sql.Clob;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Statement;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Everything known about one use of a connection. The guarded JDBC objects report to it.
 *
 * <p>Drivers do not reliably say that a transaction is lost: PostgreSQL's {@code commit()} returns
 * normally after a swallowed error, and MariaDB carries on in a new transaction after a deadlock.
 * But each such loss is first announced by an exception, so the guard remembers the first one, and
 * refuses further statements and the commit until a rollback to a savepoint undoes it.
 */
public final class Guard {
  final Connection raw;
  final Dialect dialect;
  final boolean transactional;
  private final Database database;
  private final @Nullable Lease lease;
  private final GuardedConnection connection;
  private Supervisor supervisor;
  private @Nullable Thread owner = Thread.currentThread();
  private @Nullable GuardedStatement newestStatement;
  private @Nullable Savepoints savepoints;
  private @Nullable Watch watch;
  // Made once, because every row that is read arms the watch.
  private @Nullable BooleanSupplier stopped;
  // Volatile because a refused thread sets it too.
  private volatile @Nullable Throwable failure;
  private @Nullable Throwable fatal;
  private boolean sawEverything = true;
  private boolean checksEveryRow;

  /**
   * Starts guarding for the current thread.
   *
   * @param lease null if another transaction owner borrowed the connection
   */
  public Guard(
      Database database,
      Connection raw,
      @Nullable Lease lease,
      boolean transactional,
      Supervisor supervisor)
      throws SQLException {
    this.database = database;
    this.raw = raw;
    this.dialect = database.dialect(raw);
    this.lease = lease;
    this.transactional = transactional;
    this.supervisor = supervisor;
    this.checksEveryRow = mustCheckEveryRow();

    this.connection = new GuardedConnection(this, raw);
  }

  public Connection raw() {
    return raw;
  }

  public Connection connection() {
    return connection;
  }

  /** Notes that another transaction owner sends statements past the guard. */
  public void expectUnseenStatements() {
    sawEverything = false;
  }

  /** Hands the connection to a nested call, or back. Returns who had it. */
  public Supervisor superviseBy(Supervisor next) {
    Supervisor previous = supervisor;
    supervisor = next;
    checksEveryRow = mustCheckEveryRow();
    return previous;
  }

  /** A cursor's move writes nothing, so it matters only to a deadline or a borrower. */
  private boolean mustCheckEveryRow() {
    return !transactional || supervisor.isStoppable();
  }

  Supervisor supervisor() {
    return supervisor;
  }

  public Savepoints savepoints() {
    if (savepoints == null) {
      savepoints = new Savepoints(this);
    }
    return savepoints;
  }

  /** Returns the first failure that no savepoint has undone. */
  public @Nullable Throwable failure() {
    return failure;
  }

  /** Returns the failure that took the whole transaction with it, if one did. */
  public @Nullable Throwable fatal() {
    return fatal;
  }

  /** Records the loss of the whole transaction. */
  public void doom(Throwable reason) {
    fatal = fatal != null ? fatal : reason;
    remember(reason);
  }

  /** Throws unless a commit would commit everything that was done. */
  public void verify() throws SQLException {
    closeStatements();
    checkWhole();
    if (dialect == Dialect.POSTGRESQL && (!sawEverything || (lease != null && lease.isExposed()))) {
      Sql.execute(raw, "select 1"); // Fails in an aborted transaction.
    }
  }

  /** Refuses all further use. */
  public void end() {
    owner = null;
    closeStatements();
    if (watch != null) {
      watch.close();
    }
  }

  void checkAccess() throws SQLException {
    if (!isAccessible()) {
      throw refuse(GuardException.inaccessible());
    }
  }

  @SuppressWarnings("ReferenceEquality")
  boolean isAccessible() {
    return owner == Thread.currentThread();
  }

  boolean hasEnded() {
    return owner == null;
  }

  public void checkWhole() throws SQLException {
    Throwable first = failure;
    if (first != null) {
      throw GuardException.doomed(first);
    }
  }

  /** Remembers a refusal, because some libraries swallow the exception. */
  GuardException refuse(GuardException refusal) {
    remember(refusal);
    return refusal;
  }

  GuardException forbid(String message) {
    return refuse(GuardException.misuse(message));
  }

  SqlText inspect(String sql) throws SQLException {
    checkAccess();
    return permit(SqlText.of(sql, dialect));
  }

  SqlText permit(SqlText text) throws SQLException {
    SqlText.Effect effect = text.effect();
    if (effect == SqlText.Effect.CONTROL) {
      throw forbid(
          "SQL that begins or ends a transaction, or changes its mode, is refused on"
              + " ctx.connection(). A handler's result commits or rolls back.");
    } else if (!transactional) {
      // On SQLite it would begin a transaction that neither the driver nor the pool knows of.
      if (effect.compareTo(SqlText.Effect.SAVEPOINT) >= 0 && raw.getAutoCommit()) {
        throw forbid("A savepoint needs a transaction. Use a mutation.");
      }
      return text;
    } else if (effect == SqlText.Effect.IMPLICIT_COMMIT) {
      throw forbid(
          "On this database such a statement (DDL, a block, dynamic SQL) can commit the open"
              + " transaction. Run it in a migration or a non-transactional handler.");
    } else if (effect == SqlText.Effect.UNTRACKABLE) {
      throw forbid("Send a savepoint command on its own, not in a batch or a script.");
    } else if (effect == SqlText.Effect.WRITE && supervisor.isReadOnly()) {
      throw forbid("A query cannot write. Make the handler a mutation.");
    }
    return text;
  }

  void beforeRun(@Nullable Statement statement, SqlText text) throws SQLException {
    checkAccess();
    if (transactional) {
      // A rollback to a savepoint is the one way out of a failure.
      if (text.effect() != SqlText.Effect.ROLLBACK_TO) {
        checkWhole();
      }
      if (!text.savepoint().isEmpty()) {
        savepoints().check(text);
      }
    } else {
      checkNotLent();
    }
    if (supervisor.isStopped()) {
      throw refuse(GuardException.stopped());
    }
    if (statement != null && supervisor.isStoppable()) {
      if (watch == null || stopped == null) {
        stopped = () -> supervisor.isStopped();
        watch = database.watchdog.open();
      }
      watch.arm(statement, stopped);
    }
  }

  void beforeMove(Guarded cursor) throws SQLException {
    checkAccess();
    if (checksEveryRow) {
      beforeRun(cursor.running(), SqlText.PLAIN);
    }
  }

  void afterMove() {
    if (watch != null) {
      watch.disarm();
    }
  }

  /** Its statements would otherwise run, unseen, in the transaction of the handler that has it. */
  void checkNotLent() throws SQLException {
    if (lease != null && lease.isLent()) {
      throw forbid(
          "This connection is lent to the handler that is being called. Use that handler's"
              + " ctx.connection().");
    }
  }

  void afterRun(SqlText succeeded) {
    afterMove();
    if (transactional && !succeeded.savepoint().isEmpty()) {
      savepoints().record(succeeded);
    }
  }

  /** A statement failed. */
  void fail(Throwable e) {
    notice(e);
    if (!(e instanceof SQLException)) {
      // The driver may be halfway through a message, and would mistake one reply for another.
      Eviction.abort(this::raw);
      doom(e);
    } else if (!(e instanceof SQLFeatureNotSupportedException) || isFromServer(e)) {
      // Libraries try for optional features and fall back.  Those never reach the database.
      remember(e);
    }
  }

  /** Some call threw. A getter's error harms nothing, unless the driver asked the server. */
  void notice(Throwable e) {
    expose();
    SqlFault fault = SqlFault.in(e);
    if (transactional && (fault == SqlFault.CONFLICT || fault == SqlFault.UNAVAILABLE)) {
      doom(e);
    } else if (dialect == Dialect.MARIADB && isFromServer(e)) {
      // Any call may drain a streamed result, and so meet the error of the statement behind it.
      remember(e);
    }
  }

  private static boolean isFromServer(Throwable e) {
    return e instanceof SQLException sql && sql.getErrorCode() > 0;
  }

  private void remember(Throwable e) {
    if (transactional && failure == null) {
      failure = e;
    }
  }

  void forgetFailure() {
    failure = null;
  }

  /** Notes that the handler got an object through which it can reach the server unseen. */
  <T extends @Nullable Object> T unguarded(T driverObject) {
    expose();
    return driverObject;
  }

  private void expose() {
    sawEverything = false;
    if (lease != null) {
      lease.expose();
    }
  }

  /** PostgreSQL's large objects ask the server when they are read. */
  <T extends @Nullable Object> T value(T value) {
    boolean remote =
        dialect == Dialect.POSTGRESQL && (value instanceof Blob || value instanceof Clob);
    return remote ? unguarded(value) : value;
  }

  /** Another owner would pass a changed schema, for one, on to the pool's next borrower. */
  void checkRestorable() throws SQLException {
    if (lease == null) {
      throw forbid(
          "The connection's settings cannot be changed while a transaction manager owns it, because"
              + " nothing would restore them. Use SQL that ends with the transaction, such as SET LOCAL.");
    }
  }

  void undoAtClose(Sql.Action action) {
    if (lease != null) {
      lease.undoAtClose(action);
    }
  }

  <T extends GuardedStatement> T track(T statement, SqlText text) {
    statement.prepared = text;
    return track(statement);
  }

  /** Links it into the list of open statements, which costs no allocation. */
  <T extends GuardedStatement> T track(T statement) {
    statement.older = newestStatement;
    if (newestStatement != null) {
      newestStatement.newer = statement;
    }
    newestStatement = statement;
    return statement;
  }

  void untrack(GuardedStatement statement) {
    if (statement.newer == null) {
      newestStatement = statement.older;
    } else {
      statement.newer.older = statement.older;
    }
    if (statement.older != null) {
      statement.older.newer = statement.newer;
    }
    statement.older = null;
    statement.newer = null;
  }

  /** An open cursor would block SQLite's commit, and may hold an error not yet read. */
  private void closeStatements() {
    while (newestStatement != null) {
      try {
        newestStatement.release();
      } catch (Throwable e) {
        fail(e);
      }
    }
  }
}
