package io.github.handrail;

import io.github.handrail.internal.hooks.WaitingHooks;
import io.github.handrail.internal.keys.Key;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * The boundary of a call inside a transaction that someone else began. Like a nested call, it
 * commits nothing, is not retried, and has its failure undone by a savepoint.
 */
final class Joined<I extends @Nullable Object, O extends @Nullable Object> extends Boundary<I, O> {
  private final Transactions.Joining owner;
  private @Nullable Transaction transaction;

  Joined(Call<I, O> call, Frame frame, Transactions.Joining owner) {
    super(call, frame);
    this.owner = owner;
  }

  @Override
  boolean isProvisional() {
    return true;
  }

  @Override
  Result<O> enclose(Callable<Result<O>> work, @Nullable Key key) throws Throwable {
    call.checkNotStopped();
    var part = new Subtransaction(frame, owner);
    var open = new Transaction(frame, part.hooks, part);
    transaction = open;
    frame.session = open;
    KeyedMutation<I, O> keyed = key == null ? null : new KeyedMutation<>(call, frame, key, open);
    Throwable cause = null;
    try {
      Result<O> result = settled(open.run(keyed == null ? work : () -> keyed.runAndStore(work)));
      if (result instanceof Result.Failure<O> failure) {
        cause = failure.cause().orElse(null);
        return result;
      } else if (keyed != null && !didWork(result)) {
        part.undoReplay();
        keyed.confirmWithin(open.guard().lease);
      } else {
        open.verify();
      }
      if (open.commit() instanceof Transactions.Outcome.RolledBack refused) {
        throw refused.cause();
      }
      return result;
    } catch (Throwable thrown) {
      cause = thrown;
      throw thrown;
    } finally {
      frame.session = null;
      open.close();
      if (cause != null && Failures.isConflict(cause)) {
        doom(cause); // Only the whole transaction can be tried again.
      }
    }
  }

  @Override
  void doom(Throwable cause) {
    owner.setRollbackOnly();
  }

  @Override
  @Nullable WaitingHooks waitingHooks() {
    return transaction == null ? null : transaction.hooks;
  }
}
