package io.github.handrail.internal.jdbc;

import static java.util.Objects.requireNonNull;

import io.github.handrail.internal.dialect.Dialect;
import io.github.handrail.internal.dialect.Sql;
import io.github.handrail.internal.dialect.SqlFault;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Savepoint;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/**
 * One use of a connection by a handler. The guarded JDBC objects ask it before each call and report
 * to it afterwards. It keeps the connection on its thread, cancels statements that must stop, and
 * closes those that are left open. A subclass adds the rules of a transaction, or of auto-commit.
 */
public abstract class Guard {
  public final Lease lease;
  public final Connection raw;
  public final Dialect dialect;
  private final GuardedConnection connection;
  private Supervisor supervisor;
  private @Nullable Thread owner = Thread.currentThread();
  private @Nullable GuardedStatement newestStatement;
  private @Nullable SessionState session;
  private long writes;
  private boolean checksEveryRow;
  private boolean unwrapped;
  private Sql.@Nullable Action first;

  /** Starts guarding for the current thread. */
  @SuppressWarnings("this-escape") // The guarded connection only stores its guard.
  protected Guard(Lease lease, Supervisor supervisor) throws SQLException {
    this.lease = lease;
    this.raw = lease.connection;
    this.dialect = lease.dialect();
    dialect.prepare(raw);
    this.supervisor = supervisor;
    this.connection = new GuardedConnection(this, raw);
    superviseBy(supervisor);
  }

  /** Tells whether the connection is in a transaction that the handler may not end. */
  protected abstract boolean isTransactional();

  /** Refuses SQL that may never run here. */
  protected abstract void checkAllowed(SqlText text) throws SQLException;

  /** Refuses a statement that may not run at this moment. */
  protected abstract void checkReady(SqlText text) throws SQLException;

  /** Refuses a call that would commit or roll back, if the handler may not. */
  protected abstract void checkMayEnd(String call) throws SQLException;

  protected abstract Savepoint setSavepoint(@Nullable String name) throws SQLException;

  protected abstract void rollbackTo(Savepoint savepoint) throws SQLException;

  protected abstract void release(Savepoint savepoint) throws SQLException;

  /** A statement that may run is about to. */
  protected void onStart(SqlText text) throws SQLException {}

  /** Sends what is queued, before something that is no statement but must come after it. */
  protected void flushWrites() throws SQLException {}

  /** The handler closed the connection, on the right thread. */
  protected void onClose() {}

  /** A statement ran. */
  protected void onSuccess(@Nullable Statement statement, SqlText text) {}

  /** A statement failed or was refused. */
  protected void onFailure(Throwable e) {}

  /** The transaction, if there is one, is gone. */
  protected void onLoss(Throwable e) {}

  /** The database may have been reached, or may yet be, other than through the guard. */
  protected void onBypass() {
    lease.noteBypass();
  }

  /** Returns the connection that the handler gets. */
  public final Connection connection() {
    return connection;
  }

  /** Hands the connection to a nested call, or back. Returns who had it. */
  public final Supervisor superviseBy(Supervisor next) throws SQLException {
    lease.superviseBy(next);
    Supervisor previous = supervisor;
    supervisor = next;
    // Moving a cursor writes nothing, so in a transaction only a deadline can forbid it.
    checksEveryRow = !isTransactional() || next.isStoppable();
    return previous;
  }

  public final Supervisor supervisor() {
    return supervisor;
  }

  /**
   * Refuses all further use.
   *
   * @param wentWell whether the handler got to its end with no failure
   */
  public final void end(boolean wentWell) {
    owner = null;
    abortIfMidOperation();
    closeStatements();
    if (session != null && session.isLeftBehind(wentWell)) {
      lease.discardAtClose();
    }
  }

  final void close() {
    if (Thread.currentThread().equals(owner)) {
      onClose();
    }
  }

  /** Any further statement, even the rollback, would wait for ever for such an operation to end. */
  protected final void abortIfMidOperation() {
    if (unwrapped && !lease.isAborted() && dialect.isMidOperation(raw)) {
      lease.abortOn(Runnable::run);
      onFailure(
          GuardException.misuse(
              "An operation on the driver's own connection, such as a COPY, was left open. End or cancel it in a finally block."));
    }
  }

  /** Sends a statement of Handrail's own, whose failure counts like the handler's. */
  public final void send(Sql.Action statement) throws SQLException {
    start();
    abortIfMidOperation();
    try {
      lease.run(null, statement);
    } catch (Throwable e) {
      fail(e);
      throw e;
    }
  }

  @SuppressWarnings("ReferenceEquality")
  final void checkAccess() throws SQLException {
    if (owner != Thread.currentThread()) {
      throw refuse(GuardException.inaccessible());
    }
  }

  protected final boolean isUnwrapped() {
    return unwrapped;
  }

  /** Returns a number that grows with each write that is sent, queued or added to a batch. */
  public final long writes() {
    return writes;
  }

  protected final long countWrite() {
    return ++writes;
  }

  /**
   * Empties the JDBC batches that were begun since {@link #writes} had this value, because no
   * rollback reaches them. Returns false if such writes are left, in a batch with older ones.
   */
  public final boolean dropBatchesSince(long writesBefore) {
    boolean dropped = true;
    for (GuardedStatement open = newestStatement; open != null; open = open.older) {
      dropped &= open.dropBatchSince(writesBefore);
    }
    return dropped;
  }

  /** Sets something to run before the connection's first use. */
  public final void startWith(Sql.Action action) {
    first = action;
  }

  /** Runs what {@link #startWith} set, unless it has run. If it fails, the transaction is lost. */
  public final void start() throws SQLException {
    Sql.Action action = first;
    if (action != null) {
      first = null;
      try {
        action.run();
      } catch (Throwable e) {
        onLoss(e);
        throw e;
      }
    }
  }

  /** Starts a call on the connection itself, which may be the first. */
  final void enter(@Nullable Statement statement) throws SQLException {
    start();
    lease.enter(statement);
  }

  final boolean hasEnded() {
    return owner == null;
  }

  /** Records a refusal as well as throwing it, because some libraries swallow the exception. */
  private GuardException refuse(GuardException refusal) {
    onFailure(refusal);
    return refusal;
  }

  /** Returns a misuse to throw. */
  public final GuardException forbid(String advice) {
    return refuse(GuardException.misuse(advice));
  }

  protected final SqlText inspect(String sql) throws SQLException {
    checkAccess();
    SqlText text;
    try {
      text = SqlText.of(sql, dialect, raw);
    } catch (SQLException e) {
      fail(e);
      throw e;
    }
    return permit(text);
  }

  protected final SqlText permit(SqlText text) throws SQLException {
    if (text.effect() == SqlText.Effect.CONTROL) {
      throw forbid(
          "SQL that begins or ends a transaction, or changes its mode, is refused on"
              + " ctx.connection(). A handler's result commits or rolls back.");
    }
    checkAllowed(text);
    return text;
  }

  final void beforeRun(@Nullable Statement statement, SqlText text) throws SQLException {
    checkAccess();
    abortIfMidOperation();
    boolean touchesSession = !text.traits().isEmpty();
    if (touchesSession && session == null) {
      session = new SessionState();
    }
    try {
      checkMayRun(text);
    } catch (SQLException e) {
      if (touchesSession) {
        requireNonNull(session).refused(text);
      }
      throw e;
    }
    onStart(text);
    if (touchesSession) {
      requireNonNull(session).sent(text);
    }
    lease.enter(statement);
  }

  protected final void checkMayRun(SqlText text) throws SQLException {
    checkReady(text);
    if (supervisor.isStopped()) {
      throw refuse(GuardException.stopped());
    }
  }

  final void afterRun(@Nullable Statement statement, SqlText succeeded) {
    lease.exit();
    if (session != null) {
      session.succeeded(succeeded);
    }
    onSuccess(statement, succeeded);
  }

  final void beforeMove(Guarded cursor) throws SQLException {
    checkAccess();
    if (checksEveryRow) {
      checkMayRun(SqlText.PLAIN);
      lease.enter(cursor.running());
    }
  }

  final void afterMove() {
    if (checksEveryRow) {
      lease.exit();
    }
  }

  /** A statement threw. */
  public final void fail(Throwable e) {
    notice(e);
    if (!(e instanceof SQLException)) {
      // The driver may be halfway through a message, and would mistake one reply for another.
      lease.abortOn(Runnable::run);
      onLoss(e);
    } else if (!(e instanceof SQLFeatureNotSupportedException) || isFromServer(e)) {
      // Libraries try optional features and fall back. Such tries never reach the database.
      onFailure(e);
    }
  }

  /** Any JDBC call threw. A getter's error harms nothing, unless the driver asked the server. */
  final void notice(Throwable e) {
    onBypass();
    SqlFault fault = SqlFault.in(e);
    lease.notice(fault);
    if (fault == SqlFault.CONFLICT || fault == SqlFault.UNAVAILABLE) {
      onLoss(e);
    } else if (dialect.reportsErrorsLate() && isFromServer(e)) {
      onFailure(e);
    }
  }

  /** A getter threw. A value that does not fit it is a bug, not bad input as it is in a write. */
  final void noticeInGetter(SQLException e) {
    notice(e);
    if (SqlFault.in(e) == SqlFault.OUT_OF_RANGE) {
      e.addSuppressed(GuardException.misread());
    }
  }

  private static boolean isFromServer(Throwable e) {
    return e instanceof SQLException sql && sql.getErrorCode() > 0;
  }

  /** Hands the handler an object through which it can reach the database unseen. */
  final <T extends @Nullable Object> T unguarded(T driverObject) throws SQLException {
    flushWrites();
    onBypass();
    unwrapped = true;
    lease.watchThroughout();
    return driverObject;
  }

  final <T extends @Nullable Object> T value(T value) throws SQLException {
    boolean large = value instanceof Blob || value instanceof Clob;
    return large && dialect.readsLargeObjectsLazily() ? unguarded(value) : value;
  }

  /** Another owner would pass a changed setting on to the pool's next borrower. */
  final void checkRestorable() throws SQLException {
    if (lease.foreign) {
      throw forbid(
          "The connection's settings cannot be changed while a transaction manager owns it, because"
              + " nothing would restore them. Use SQL that ends with the transaction, such as SET"
              + " LOCAL.");
    }
  }

  final void undoAtClose(Sql.Action action) {
    lease.undoAtClose(action);
  }

  /** Goes back to the schema and catalog in which the connection was lent. */
  public final void restoreSchema() throws SQLException {
    connection.restoreSchema();
  }

  final <T extends GuardedStatement> T track(T statement, SqlText text) {
    statement.prepared = text;
    return track(statement);
  }

  /** Links it into the list of open statements, which costs no allocation. */
  final <T extends GuardedStatement> T track(T statement) {
    statement.older = newestStatement;
    if (newestStatement != null) {
      newestStatement.newer = statement;
    }
    newestStatement = statement;
    return statement;
  }

  final void untrack(GuardedStatement statement) {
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

  /** An open cursor can block the commit, or hold an error that has not been read yet. */
  protected final void closeStatements() {
    while (newestStatement != null) {
      try {
        newestStatement.release();
      } catch (Throwable e) {
        fail(e);
      }
    }
  }
}
