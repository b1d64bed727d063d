package io.github.handrail.internal.jdbc;

import io.github.handrail.internal.dialect.Dialect;
import io.github.handrail.internal.dialect.Pipelining;
import io.github.handrail.internal.dialect.Sql;
import io.github.handrail.internal.dialect.SqlFault;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.sql.Wrapper;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * A borrowed connection. It goes back as it was lent, or is discarded: auto-commit is never
 * switched on, which would commit, unless the transaction is known to have ended.
 *
 * <p>Whatever may wait for the database runs between {@link #enter} and {@link #exit}, so that the
 * wait ends when the supervising call must stop.
 */
public final class Lease implements AutoCloseable {
  public final Database database;
  public final Connection connection;

  /** Whether another transaction owner borrowed the connection, and will give it back. */
  public final boolean foreign;

  private final @Nullable Lease lender;
  private Supervisor supervisor = Supervisor.NONE;
  private @Nullable Watch watch;
  private @Nullable Deque<Sql.Action> undo;
  private @Nullable Boolean originalAutoCommit;
  private boolean inTransaction;
  private boolean committing;
  private boolean stray;
  private boolean readOnly;
  private @Nullable Integer isolation;
  private boolean lent;
  private boolean bypassed;
  private boolean watchedThroughout;
  private boolean unfit;
  private volatile boolean aborted;
  private boolean ended;

  Lease(Database database, Connection connection, @Nullable Lease lender, boolean foreign) {
    this.database = database;
    this.connection = connection;
    this.lender = lender;
    this.foreign = foreign;
  }

  /** Stands for the connection of another owner's transaction. */
  public static Lease ofOwner(Database database, Connection connection, boolean readOnly) {
    var lease = new Lease(database, connection, null, true);
    lease.readOnly = readOnly;
    return lease;
  }

  public Dialect dialect() throws SQLException {
    return database.dialect(connection);
  }

  public Pipelining pipelining() throws SQLException {
    return dialect().pipelining(connection);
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
  void noteBypass() {
    bypassed = true;
  }

  public boolean wasBypassed() {
    return bypassed || (lender != null && lender.wasBypassed());
  }

  Lease lend(Database borrower) throws SQLException {
    if (!connection.getAutoCommit()) {
      throw GuardException.misuse(
          "A handler was called while its caller had a transaction of its own open on"
              + " ctx.connection(). End it and switch auto-commit back on first.");
    }
    lent = true;
    return new Lease(borrower, connection, this, false);
  }

  /** Lets a call decide when to stop waiting. Returns the one that did so before. */
  public Supervisor superviseBy(Supervisor next) throws SQLException {
    if (watch == null && next.isStoppable()) {
      watch = new Watch(this);
      if (watchedThroughout) {
        watch.enter(null);
      }
    }
    if (watch != null) {
      watch.superviseBy(next);
    }
    Supervisor previous = supervisor;
    supervisor = next;
    return previous;
  }

  /** Starts a wait for the database, with the statement to cancel if there is one. */
  public void enter(@Nullable Statement statement) {
    if (watch != null) {
      watch.enter(statement);
    }
  }

  public void exit() {
    if (watch != null) {
      watch.exit();
    }
  }

  /** Takes the connection to be waiting from now on, because there is no telling when it is. */
  public void watchThroughout() {
    if (!watchedThroughout) {
      watchedThroughout = true;
      enter(null);
    }
  }

  /** Runs a step of Handrail's own. */
  public void run(@Nullable Statement statement, Sql.Action step) throws SQLException {
    enter(statement);
    try {
      step.run();
    } catch (SQLException e) {
      notice(SqlFault.in(e));
      throw e;
    } finally {
      exit();
    }
  }

  /** A pool may lend a connection again that is dead, or whose server is no longer the primary. */
  public void notice(@Nullable SqlFault fault) {
    unfit |= fault == SqlFault.UNAVAILABLE || (fault == SqlFault.READ_ONLY && !readOnly);
  }

  /** Keeps the connection from the pool's next borrower. */
  public void discardAtClose() {
    unfit = true;
  }

  /** Tells whether it would be discarded at close, and leaves that to the caller. */
  public boolean takeOverDiscard() {
    boolean wasUnfit = unfit;
    unfit = false;
    return wasUnfit;
  }

  /** Cuts the connection off, which rolls its transaction back. Any thread may call it. */
  void abortOn(Executor executor) {
    aborted = true;
    executor.execute(() -> Eviction.abort(database, connection, false));
  }

  boolean isAborted() {
    return aborted;
  }

  public void useAutoCommit() throws SQLException {
    run(null, () -> setAutoCommit(true));
  }

  /** Says how its transactions begin. A null isolation level stands for the connection's own. */
  public void prepare(boolean readOnly, @Nullable Integer isolation) {
    this.readOnly = readOnly;
    this.isolation = isolation;
  }

  /**
   * Begins a transaction, unless one is open. Another owner's goes on after a commit or rollback.
   */
  public void begin() throws SQLException {
    if (ended) {
      throw GuardException.unavailable(new SQLException("The connection was discarded"));
    }
    setCommitting(false);
    if (foreign) {
      inTransaction = true;
    } else if (!inTransaction) {
      Dialect dialect = dialect();
      run(
          null,
          () -> {
            // If even this fails, the connection is dead, though some drivers' errors do not say
            // so.
            boolean wasUnfit = unfit;
            unfit = true;
            setAutoCommit(dialect.beginsWithSql());
            unfit = wasUnfit;
            inTransaction = true;
            dialect.begin(connection, readOnly, isolation, this::undoAtClose);
          });
    }
  }

  public boolean isCommitting() {
    return committing;
  }

  private void setCommitting(boolean now) {
    committing = now;
    if (watch != null) {
      watch.setCommitting(now);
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

  void undoAtClose(Sql.Action action) {
    if (undo == null) {
      undo = new ArrayDeque<>(2);
    }
    undo.push(action);
  }

  /** Prepares for the commit. From now on a cancellation no longer counts. */
  public void beginCommit() throws SQLException {
    if (database.mayHideWarnings()) {
      run(null, () -> database.showWarnings(connection));
    }
    setCommitting(true);
  }

  /**
   * Commits.
   *
   * @throws SQLWarning if the database committed, but warns that the commit may not last
   */
  public void commit() throws SQLException {
    if (!committing) {
      beginCommit();
    }
    run(null, usesDriver() ? connection::commit : () -> dialect().commit(connection));
    committedBy(connection);
  }

  /**
   * Notes a commit that returned normally.
   *
   * @param committer the connection, or the statement whose text ended with the commit
   * @throws SQLWarning if the database warns that the commit may not last
   */
  public void committedBy(Wrapper committer) throws SQLWarning {
    inTransaction = false;
    SQLWarning doubt = doubtAboutCommit(committer);
    if (doubt != null) {
      throw doubt;
    }
  }

  /** Returns the database's warning that a commit may not last, if it gave one. */
  public @Nullable SQLWarning doubtAboutCommit(Wrapper committer) {
    try {
      SQLWarning doubt = dialect().doubtAboutCommit(committer);
      unfit |= doubt != null; // It may stay on the connection, where the next commit would find it.
      return doubt;
    } catch (Throwable closedSince) {
      return null;
    }
  }

  /** Rolls back, or else discards the connection so that nobody can commit the work. */
  public void rollback() throws SQLException {
    if (inTransaction && !ended) {
      orDiscard(
          () -> {
            if (usesDriver()) {
              connection.rollback();
            } else {
              dialect().rollback(connection);
            }
          });
      inTransaction = false;
    }
  }

  /** Someone else's transaction was begun through the driver, which must hear of its end. */
  private boolean usesDriver() throws SQLException {
    return (stray || foreign) && dialect().beginsWithSql();
  }

  /** Closes it after others have used it, rolling back any transaction that they left open. */
  public void closeAfterUse() throws SQLException {
    if (!ended && !foreign) {
      orDiscard(
          () -> {
            if (bypassed) {
              // It may have been closed beneath the pool, which some drivers' getters do not show.
              connection.createStatement().close();
            }
            inTransaction = !connection.getAutoCommit();
          });
      stray = inTransaction;
      if (inTransaction && originalAutoCommit == null) {
        originalAutoCommit = true;
      }
    }
    close();
  }

  @Override
  public void close() throws SQLException {
    if (!foreign) {
      rollback();
    }
    if (!ended && !unfit && (undo != null || originalAutoCommit != null)) {
      orDiscard(this::restore);
    }
    endWatch();
    if (ended) {
      return;
    } else if (unfit || aborted) {
      discard(null);
      return;
    }
    ended = true;
    if (lender != null) {
      lender.lent = false;
    } else if (!foreign) {
      connection.close();
    }
  }

  private void restore() throws SQLException {
    if (undo != null) {
      // Some settings are SQL, which must not open a transaction for the next borrower to find.
      if (!foreign) {
        setAutoCommit(true);
      }
      for (Sql.Action action : undo) {
        action.run();
      }
    }
    if (originalAutoCommit != null) {
      setAutoCommit(originalAutoCommit);
    }
  }

  /** Runs a step without which the connection is not fit to be used again. */
  private void orDiscard(Sql.Action step) throws SQLException {
    try {
      // A pool that has seen the connection die answers with an error that would hide the real one.
      if (aborted || connection.isClosed()) {
        discard(null);
      } else {
        run(null, step);
      }
    } catch (Throwable e) {
      discard(e);
      throw e;
    }
  }

  private void endWatch() {
    if (watch != null) {
      watch.close();
      watch = null;
    }
  }

  private void discard(@Nullable Throwable reason) {
    endWatch();
    for (Lease lease = this; lease != null; lease = lease.lender) {
      lease.ended = true;
    }
    Eviction.discard(database.pool, connection, reason);
  }
}
