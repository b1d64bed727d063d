package io.github.handrail;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.github.handrail.internal.hooks.WaitingHooks;
import io.github.handrail.internal.jdbc.Supervisor;
import io.github.handrail.internal.jdbc.Threads;
import io.github.handrail.internal.keys.Key;
import io.github.handrail.internal.tx.Savepoints;
import io.github.handrail.internal.tx.TransactionGuard;
import io.github.handrail.internal.tx.TransactionState;
import java.sql.SQLException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** The boundary of a call inside another call's transaction. A savepoint undoes its failure. */
final class Nested<I extends @Nullable Object, O extends @Nullable Object> extends Boundary<I, O> {

  private final Transaction transaction;

  /** Undoes what the transaction's owner holds in memory. */
  private Transactions.Checkpoint checkpoint = Transactions.Checkpoint.NOTHING_TO_UNDO;

  private Savepoints.@Nullable Point savepoint;
  private long writesBefore;
  private boolean undone;

  Nested(Call<I, O> call, Frame frame, Transaction transaction) {
    super(call, frame);
    this.transaction = transaction;
  }

  @Override
  Transaction callersTransaction() {
    return transaction;
  }

  @Override
  boolean isProvisional() {
    return true;
  }

  @Override
  void doom(Throwable cause) {
    transaction.state().lose(cause);
  }

  @Override
  Result<O> enclose(Callable<Result<O>> work, @Nullable Key key) throws Throwable {
    Nesting.checkMayJoin(call, transaction);
    frame.session = transaction;
    try {
      if (frame.services().canTransact()) {
        TransactionGuard guard = transaction.guard();
        keepCallersWritesApart(guard);
        writesBefore = guard.writes();
        return Settings.isOn(call.settings.failsWithCaller) && !isUnguardedQuery()
            ? asPartOfCaller(work, guard)
            : underSavepoint(work, guard);
      }
      call.checkNotStopped();
      return transaction.run(work); // A query within a query, in a registry with no database.
    } finally {
      frame.session = null;
      checkpoint.release();
    }
  }

  /**
   * A driver does not say which statement of a round trip failed. So where that decides whose
   * {@code mapFailure} gets the error, the caller's queued writes go first, on their own.
   */
  private void keepCallersWritesApart(TransactionGuard guard) {
    Frame caller = requireNonNull(frame.parent);
    if (caller.hasWriteToMap || call.self.mapsFailures) {
      caller.hasWriteToMap = false;
      try {
        guard.flushWrites();
      } catch (SQLException e) {
        throw new FailureException(caller.call.failureFor(e));
      }
    }
  }

  private boolean isUnguardedQuery() {
    return call.isReadOnly() && transaction.letsQueriesWrite();
  }

  /** Sets no savepoint, because the caller's work fails with this call's. */
  private Result<O> asPartOfCaller(Callable<Result<O>> work, TransactionGuard guard)
      throws Throwable {
    Supervisor caller = guard.supervisor();
    Savepoints.Point barrier = guard.savepoints().hideOlder();
    try {
      checkMayBegin();
      if (call.isReadOnly()) {
        checkpoint = transaction.owner().checkpoint(true);
      }
      guard.superviseBy(call);
      Result<O> result = transaction.run(work);
      if (result.isSuccess()) {
        transaction.state().checkWhole();
        call.checkNotStopped();
        if (call.self.mapsFailures) {
          guard.flushWrites();
        }
        if (!checkpoint.isUnchanged() && !undo(guard)) {
          throw Checkpoints.queryLeftChanges(call);
        }
      }
      return result;
    } catch (Throwable thrown) {
      loseIfFatal(thrown);
      throw thrown;
    } finally {
      guard.savepoints().forget(barrier);
      guard.superviseBy(caller);
    }
  }

  /** A conflict or a cancellation takes the whole transaction with it. Returns the failure. */
  private Result.Failure<O> loseIfFatal(Throwable thrown) {
    Result.Failure<O> failure = Failures.of(call, thrown);
    if (failure.status() == Status.CANCELED || Failures.isConflict(thrown)) {
      transaction.state().lose(new FailureException(failure));
    }
    return failure;
  }

  private Result<O> underSavepoint(Callable<Result<O>> work, TransactionGuard guard)
      throws Throwable {
    Supervisor caller = guard.supervisor();
    try {
      begin(guard);
      Result<O> result = transaction.run(work);
      if (result instanceof Result.Failure<O> failure) {
        undo(guard, failure);
      } else {
        keep(guard);
      }
      return result;
    } catch (Throwable thrown) {
      undo(guard, loseIfFatal(thrown));
      throw thrown;
    } finally {
      guard.superviseBy(caller);
    }
  }

  private void checkMayBegin() throws SQLException {
    call.checkNotStopped();
    transaction.state().checkWhole();
    Nesting.checkIsolation(call, transaction);
  }

  private void begin(TransactionGuard guard) throws SQLException {
    checkMayBegin();
    // Until the owner has given a checkpoint, which may send the caller's writes and fail.
    checkpoint = Transactions.Checkpoint.CANNOT_UNDO;
    Transactions.Handle owner = transaction.owner();
    boolean undoable = owner.supportsSavepoint();
    if (undoable) {
      checkpoint = owner.checkpoint(call.isReadOnly());
    }
    writesBefore = guard.writes();
    guard.superviseBy(call); // Only now, since a query's guard would refuse those writes.
    if (undoable) {
      savepoint = guard.savepoints().enter();
    }
  }

  private void keep(TransactionGuard guard) throws SQLException {
    transaction.state().checkWhole();
    call.checkNotStopped();
    if (savepoint == null) {
      return;
    } else if (!call.isReadOnly() || (!isUnguardedQuery() && checkpoint.isUnchanged())) {
      // A query's savepoint is released too: a rollback would give up the locks that it took.
      guard.savepoints().release(savepoint);
    } else if (!undo(guard)) {
      throw Checkpoints.queryLeftChanges(call);
    }
  }

  /** Undoes the call's work. Where that is not possible, the caller cannot commit. */
  private void undo(TransactionGuard guard, Result.Failure<O> failure) {
    if (!undo(guard)) {
      transaction.state().markRollbackOnly(new FailureException(failure));
    }
  }

  private boolean undo(TransactionGuard guard) {
    if (undone) {
      return false; // A query that could not be undone has failed for it.
    }
    undone = true;
    boolean batchesDropped = guard.dropBatchesSince(writesBefore);
    boolean wrote = guard.mayHaveWrittenSince(writesBefore);
    return Checkpoints.undo(checkpoint, wrote, () -> rollBackToSavepoint(guard)) && batchesDropped;
  }

  private void rollBackToSavepoint(TransactionGuard guard) {
    TransactionState state = transaction.state();
    Savepoints.Point point = savepoint;
    savepoint = null;
    if (point != null) {
      Threads.cleanUp(
          () -> guard.savepoints().undo(point),
          e -> {
            // The first failure is the one to report: it is why the savepoint is gone.
            state.lose(requireNonNullElse(state.cause(), e));
            guard.savepoints().forget(point);
          });
    }
  }

  @Override
  WaitingHooks waitingHooks() {
    return transaction.hooks;
  }
}
