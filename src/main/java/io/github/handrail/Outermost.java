package io.github.handrail;

import static java.util.Objects.requireNonNull;

import io.github.handrail.internal.hooks.WaitingHooks;
import io.github.handrail.internal.jdbc.Threads;
import io.github.handrail.internal.keys.Key;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** The boundary of a call that has a transaction of its own. It retries after a conflict. */
final class Outermost<I extends @Nullable Object, O extends @Nullable Object>
    extends Boundary<I, O> {
  /** The latest attempt's. */
  private @Nullable Transaction transaction;

  Outermost(Call<I, O> call, Frame frame) {
    super(call, frame);
  }

  @Override
  Result<O> enclose(Callable<Result<O>> work, @Nullable Key key) throws Throwable {
    for (int attempt = 0; ; attempt++) {
      try {
        Result<O> result = attempt(work, key);
        if (!(result instanceof Result.Failure<O> failure)
            || !mayRetry(attempt, failure.cause().orElse(null))) {
          return result;
        }
      } catch (Exception e) {
        if (!mayRetry(attempt, e)) {
          throw e;
        }
      }
      requireNonNull(transaction).hooks.dropAfter(0);
      call.self.telemetry.retried();
    }
  }

  private boolean mayRetry(int attempt, @Nullable Throwable cause) {
    return attempt < requireNonNull(call.settings.conflictRetries)
        && cause != null
        && Failures.isConflict(cause)
        && Threads.backOff(attempt, call.nanosLeft());
  }

  private Result<O> attempt(Callable<Result<O>> work, @Nullable Key key) throws Throwable {
    call.checkNotStopped();
    var open = new Transaction(frame);
    transaction = open;
    frame.session = open;
    KeyedMutation<I, O> keyed = key == null ? null : new KeyedMutation<>(call, frame, key, open);
    Result<O> result;
    Transactions.Outcome outcome;
    try {
      result = open.run(keyed == null ? work : () -> keyed.runAndStore(work));
      if (!didWork(result)) {
        if (result.isSuccess() || call.isReadOnly()) {
          open.endUnchanged();
        }
        return result;
      }
      open.verify();
      if (call.isReadOnly()) {
        open.endUnchanged();
        return result;
      }
      outcome = open.commit();
    } finally {
      frame.session = null;
      try {
        open.close();
      } catch (OutOfMemoryError e) {
        // What became of the commit is decided, and must be reported.
        frame.services().onReleaseFailure.accept(e);
      }
    }
    if (outcome instanceof Transactions.Outcome.RolledBack refused) {
      throw refused.cause();
    } else if (outcome instanceof Transactions.Outcome.Unknown unknown) {
      return keyed == null
          ? Failures.unknown(unknown.cause(), false)
          : keyed.settle(result, unknown.cause());
    }
    return result;
  }

  @Override
  @Nullable WaitingHooks waitingHooks() {
    return transaction == null ? null : transaction.hooks;
  }
}
