package io.github.handrail.internal.tx;

import io.github.handrail.internal.dialect.Probe;
import io.github.handrail.internal.dialect.Sql;
import io.github.handrail.internal.dialect.SqlTrait;
import io.github.handrail.internal.hooks.WaitingHooks;
import io.github.handrail.internal.jdbc.Guard;
import io.github.handrail.internal.jdbc.Lease;
import io.github.handrail.internal.jdbc.SqlText;
import io.github.handrail.internal.jdbc.Supervisor;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.sql.Savepoint;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/**
 * Guards a connection in a transaction. It refuses whatever would end the transaction, and after a
 * failure it refuses everything but a rollback to a savepoint.
 */
public final class TransactionGuard extends Guard {
  private final TransactionState state;
  private final WaitingHooks hooks;
  private final boolean query;
  private @Nullable Savepoints savepoints;
  private @Nullable SendQueue queue;
  private @Nullable Probe probe;
  private @Nullable Procedures procedures;
  private Sql.@Nullable Action beforeProcedure;
  private boolean bypassed;
  private boolean ownerBypasses;

  public TransactionGuard(
      Lease lease, Supervisor supervisor, TransactionState state, WaitingHooks hooks)
      throws SQLException {
    super(lease, supervisor);
    this.state = state;
    this.hooks = hooks;
    this.query = supervisor.isReadOnly();
  }

  public Savepoints savepoints() {
    if (savepoints == null) {
      savepoints = new Savepoints(this, state, hooks);
    }
    return savepoints;
  }

  public SendQueue queue() throws SQLException {
    if (queue == null) {
      queue = new SendQueue(this);
    }
    return queue;
  }

  /** Queues a handler's write. Returns false if it has to be run directly instead. */
  public boolean queueWrite(String sql, @Nullable Object[] parameters) throws SQLException {
    start();
    SqlText text = permit(inspect(sql).and(SqlText.WRITE));
    checkProcedure();
    checkMayRun(text);
    // Statements that pass the guard by would overtake it.
    Queued write =
        isBypassed() || !text.traits().isEmpty() ? null : Queued.write(sql, parameters, dialect);
    if (write == null) {
      return false;
    }
    countWrite();
    queue().add(write);
    if (queue().isFull()) {
      flush();
    }
    return true;
  }

  /** Tells whether statements may reach the database without the guard seeing them. */
  boolean isBypassed() {
    return ownerBypasses || isUnwrapped();
  }

  public boolean mayHaveWrittenSince(long writesBefore) {
    return writes() > writesBefore || isBypassed();
  }

  /** Sends everything that is queued. */
  public void flush() throws SQLException {
    if (queue != null) {
      abortIfMidOperation();
      queue.flush();
    }
  }

  /** Sends the queued writes. */
  @Override
  public void flushWrites() throws SQLException {
    if (queue != null && queue.holdsWorkFrom(0)) {
      state.checkWhole();
      flush();
    }
  }

  /** Returns what sends the queued writes and the commit together, or else sends the writes. */
  public Sql.@Nullable Action queuedWithCommit() throws SQLException {
    return queue == null ? null : queue.withCommit();
  }

  void dropQueued() {
    if (queue != null) {
      queue.dropFrom(0);
    }
  }

  /** Prepares for statements that the transaction's owner sends past the guard. */
  public void expectUnguardedSql() throws SQLException {
    ownerBypasses = true;
    bypassed = true;
    lease.watchThroughout();
    if (probe == null && !supervisor().isReadOnly()) {
      probe = dialect.plantProbe(raw);
    }
  }

  /** Sets what a keyed call does before each procedure that could commit. */
  public void beforeEachProcedure(Sql.@Nullable Action action) {
    beforeProcedure = action;
  }

  /** Records the loss of the transaction, if a procedure has just ended it. */
  public void checkProcedure() {
    if (procedures != null) {
      procedures.check();
    }
  }

  @Override
  protected void onStart(SqlText text) throws SQLException {
    if (procedures != null) {
      procedures.check();
      state.checkNotLost();
    }
    if (text.mayWrite()) {
      countWrite();
    }
    if (text.effect() == SqlText.Effect.ROLLBACK_TO) {
      dropQueued();
    } else if (text.isSavepointCommand() || text.has(SqlTrait.CALLS_PROCEDURE)) {
      flush(); // A release that came later would take the new savepoint with it.
    } else {
      flushWrites();
    }
    if (text.has(SqlTrait.CALLS_PROCEDURE) && dialect.proceduresMayCommit()) {
      if (beforeProcedure != null) {
        send(beforeProcedure);
      }
      if (procedures == null) {
        procedures = new Procedures(this, state, query, beforeProcedure != null);
      }
      procedures.beforeCall();
    }
  }

  /** Throws unless a commit would commit all that the handler did. */
  public void verify() throws SQLException {
    abortIfMidOperation();
    closeStatements();
    state.checkWhole();
    checkNotAborted(bypassed || lease.wasBypassed());
  }

  /** Throws if the statements that the guard did not see have cost the transaction. */
  public void verifyUnguardedSql() throws SQLException {
    checkNotAborted(bypassed);
    if (probe != null && !probe.survived()) {
      throw new SQLTransactionRollbackException(
          "The database rolled the transaction back, and the error was swallowed", "40001");
    }
  }

  private void checkNotAborted(boolean mayBe) throws SQLException {
    if (mayBe) {
      lease.run(null, () -> dialect.checkNotAborted(raw));
      bypassed = false;
    }
  }

  @Override
  protected boolean isTransactional() {
    return true;
  }

  @Override
  protected void checkAllowed(SqlText text) throws SQLException {
    SqlText.Effect effect = text.effect();
    if (effect == SqlText.Effect.IMPLICIT_COMMIT) {
      throw forbid(
          "On this database such a statement (DDL, a block, dynamic SQL) can commit the open"
              + " transaction. Run it in a migration or a non-transactional handler.");
    } else if (effect == SqlText.Effect.UNTRACKABLE) {
      throw forbid("Send a savepoint command on its own, not in a batch or a script.");
    } else if (effect == SqlText.Effect.WRITE && supervisor().isReadOnly()) {
      throw forbid("A query cannot write. Make the handler a mutation.");
    }
  }

  @Override
  protected void checkReady(SqlText text) throws SQLException {
    // A rollback to a savepoint is the one way out of a failure.
    if (text.effect() != SqlText.Effect.ROLLBACK_TO) {
      state.checkWhole();
    }
    if (text.isSavepointCommand()) {
      savepoints().check(text);
    }
  }

  @Override
  protected void checkMayEnd(String call) throws SQLException {
    throw forbid(
        call
            + " is refused because Handrail owns this transaction. Return a success to commit or"
            + " a failure to roll back, and set the isolation in HandlerOptions.");
  }

  @Override
  protected Savepoint setSavepoint(@Nullable String name) throws SQLException {
    return savepoints().set(name);
  }

  @Override
  protected void rollbackTo(Savepoint savepoint) throws SQLException {
    savepoints().rollbackTo(savepoints().own(savepoint));
  }

  @Override
  protected void release(Savepoint savepoint) throws SQLException {
    savepoints().release(savepoints().own(savepoint));
  }

  @Override
  protected void onSuccess(@Nullable Statement statement, SqlText text) {
    if (text.isSavepointCommand()) {
      savepoints().record(text);
    }
  }

  @Override
  protected void onFailure(Throwable e) {
    state.fail(e);
  }

  @Override
  protected void onLoss(Throwable e) {
    state.lose(e);
  }

  @Override
  protected void onBypass() {
    bypassed = true;
    super.onBypass();
  }
}
