package io.github.handrail;

import static java.util.Objects.requireNonNullElse;

import io.github.handrail.internal.jdbc.Guard;
import io.github.handrail.internal.jdbc.Savepoints;
import io.github.handrail.internal.jdbc.SqlFault;
import io.github.handrail.internal.jdbc.Supervisor;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Decides the fate of one attempt's work: by a transaction, by a savepoint, or not at all. */
final class Boundary {
  private Boundary() {}

  static <I extends @Nullable Object, O extends @Nullable Object> Result<O> run(Call<I, O> call)
      throws Throwable {
    if (call.self.kind == HandlerKind.NON_TRANSACTIONAL) {
      return none(call);
    }
    return call.joined == null ? outermost(call) : nested(call, call.joined);
  }

  private static <I extends @Nullable Object, O extends @Nullable Object> Result<O> outermost(
      Call<I, O> call) throws Throwable {
    call.checkNotStopped();
    var transaction = new Transaction(call);
    KeyClaim<I, O> claim = call.key == null ? null : new KeyClaim<>(call, call.key);
    Result<O> result;
    Throwable commitError;
    call.session = transaction;
    try {
      result = work(call, transaction, claim);
      if (!Call.didWork(result)) {
        return result;
      }
      transaction.verify();
      if (call.isReadOnly()) {
        return result;
      }
      commitError = transaction.commit(claim);
    } finally {
      call.session = null;
      transaction.close();
    }
    if (commitError == null) {
      return result;
    } else if (SqlFault.provesRollback(commitError)) {
      throw commitError;
    }
    return claim == null ? Failures.unknown(commitError, false) : claim.settle(result, commitError);
  }

  private static <I extends @Nullable Object, O extends @Nullable Object> Result<O> nested(
      Call<I, O> call, Transaction transaction) throws Throwable {
    if (!call.services.canTransact()) {
      return withoutDatabase(call, transaction);
    }
    Guard guard = transaction.guard();
    // A batch fails as a whole, so its mutations need no savepoints.
    boolean wholeBatch = call.parent instanceof Call<?, ?> outer && outer.isBatch();

    Supervisor caller = guard.superviseBy(call);
    Savepoints.Point point = null;
    BooleanSupplier rewind = () -> true;
    Result.Failure<O> failed = null;
    call.session = transaction;
    try {
      call.checkNotStopped();
      Nesting.checkIsolation(call, transaction);
      rewind = null; // The owner may send the caller's delayed writes, and that may fail.
      rewind = transaction.mark(call.isReadOnly());
      point =
          rewind != null && (!wholeBatch || call.isReadOnly()) ? guard.savepoints().enter() : null;
      Result<O> result = work(call, transaction, null);
      if (result instanceof Result.Failure<O> failure) {
        failed = failure;
        return failure;
      }
      guard.checkWhole();
      call.checkNotStopped();
      if (point != null) {
        if (call.isReadOnly()) {
          transaction.flush();
          guard.savepoints().rollbackTo(point);
        }
        guard.savepoints().release(point);
      }
      return result;
    } catch (Throwable thrown) {
      failed = Failures.of(call, thrown);
      if (failed.status() == Status.CANCELED || Failures.isConflict(thrown)) {
        guard.doom(new FailureException(failed));
      }
      throw thrown;
    } finally {
      if (failed != null && !rewinds(rewind)) {
        transaction.forbidCommit(new FailureException(failed));
      }
      if (failed != null && point != null) {
        undo(guard, point);
      }
      call.session = null;
      guard.superviseBy(caller);
    }
  }

  private static boolean rewinds(@Nullable BooleanSupplier rewind) {
    try {
      return rewind != null && rewind.getAsBoolean();
    } catch (Throwable e) {
      return false;
    }
  }

  private static void undo(Guard guard, Savepoints.Point point) {
    boolean interrupted = Interrupts.suspend();
    try {
      guard.savepoints().rollbackTo(point);
      guard.savepoints().release(point);
    } catch (Throwable e) {
      // The first failure is the one to report: it is why the savepoint is gone.
      guard.doom(requireNonNullElse(guard.failure(), e));
      guard.savepoints().forget(point);
    } finally {
      Interrupts.resume(interrupted);
    }
  }

  /** A query within a query, in a registry that has no connections to give. */
  private static <I extends @Nullable Object, O extends @Nullable Object> Result<O> withoutDatabase(
      Call<I, O> call, Transaction transaction) throws Throwable {
    call.checkNotStopped();
    call.session = transaction;
    try {
      return work(call, transaction, null);
    } finally {
      call.session = null;
    }
  }

  private static <I extends @Nullable Object, O extends @Nullable Object> Result<O> none(
      Call<I, O> call) throws Throwable {
    call.checkNotStopped();
    return call.key == null ? autoCommit(call) : new KeyClaim<>(call, call.key).runAlone();
  }

  static <I extends @Nullable Object, O extends @Nullable Object> Result<O> autoCommit(
      Call<I, O> call) throws Exception {
    var session = new AutoCommit(call);
    call.session = session;
    try {
      return Steps.run(call);
    } finally {
      call.session = null;
      session.close();
    }
  }

  /**
   * Runs the handler. If the whole transaction was lost, that is the failure to report, rather than
   * whatever a handler that swallowed the loss ran into next.
   */
  private static <I extends @Nullable Object, O extends @Nullable Object> Result<O> work(
      Call<I, O> call, Transaction transaction, @Nullable KeyClaim<I, O> claim) throws Throwable {
    Result<O> result;
    try {
      result = claim == null ? Steps.run(call) : claim.runIn(transaction);
    } catch (Exception e) {
      Throwable fatal = transaction.fatal();
      throw fatal == null || Failures.stemsFrom(e, fatal) ? e : fatal;
    }
    Throwable fatal = transaction.fatal();
    if (fatal == null || (result instanceof Result.Failure<O> f && Failures.stemsFrom(f, fatal))) {
      return result;
    }
    throw fatal;
  }
}
