package io.github.handrail;

import static java.util.Objects.requireNonNull;

import io.github.handrail.internal.jdbc.GuardException;
import io.github.handrail.internal.jdbc.Lease;
import io.github.handrail.internal.keys.Answer;
import io.github.handrail.internal.keys.Key;
import io.github.handrail.internal.keys.Row;
import java.sql.SQLException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** A mutation's key, which is claimed, answered and committed in the mutation's own transaction. */
final class KeyedMutation<I extends @Nullable Object, O extends @Nullable Object>
    extends Keyed<I, O> {
  /** An interceptor's first statement may meet another connection that is dead too. */
  private static final int SETTLING_PASSES = 3;

  private final Transaction transaction;

  /** What the claim's row says so far. */
  private Answer stored = Answer.OK;

  private boolean settled;
  private @Nullable Row found;

  KeyedMutation(Call<I, O> call, Frame frame, Key key, Transaction transaction) {
    super(call, frame, key);
    this.transaction = transaction;
    transaction.startWith(
        lease ->
            claimOnce(
                () -> {
                  if (transaction.joined != null) {
                    return claim.makeWithin(lease); // A purge would commit the caller's work.
                  }
                  helpPurge(lease);
                  return claim.makeIn(lease);
                }),
        this::distrustClaim);
  }

  @Override
  void reachDatabase() throws SQLException {
    transaction.guard().start();
  }

  /** If a procedure commits the claim, its row must not pass for a success. */
  private void distrustClaim() throws SQLException {
    if (!isReplay()) {
      stored = Answer.ABANDONED;
      claim.table.store(transaction.guard().lease, stored);
    }
  }

  /** Runs the call, and stores its answer. */
  Result<O> runAndStore(Callable<Result<O>> work) throws Exception {
    Result<O> result = run(work);
    if (result instanceof Result.Success<O> success && !success.replayed()) {
      // The flush comes first, because it may still change the output, such as an entity's version.
      transaction.flush();
      Answer answer = encode(success);
      if (!answer.equals(stored)) {
        transaction.store(claim.table, answer);
      }
    }
    return result;
  }

  /** Makes the commit of a joined transaction vouch for the answer that was replayed in it. */
  void confirmWithin(Lease lease) throws SQLException {
    if (!claim.confirmWithin(lease, requireNonNull(row()))) {
      throw inFlight(call);
    }
  }

  /** Decides the result of a mutation whose commit was not answered. */
  Result<O> settle(Result<O> ours, Throwable commitError) throws GuardException {
    // The interceptors may be what leads to the right database, so they run as for a replay.
    frame.repeated = true;
    for (int pass = 0; pass < SETTLING_PASSES && !settled; pass++) {
      var scratch = new Transaction(frame);
      frame.session = scratch;
      try {
        InterceptorChain.run(
            0,
            frame,
            () -> {
              scratch.close();
              settled = true;
              found = claim.settle();
              return ours;
            });
      } catch (Exception e) {
        // What the interceptors make of this pass is no part of the result.
      } finally {
        frame.session = null;
        discard(scratch);
      }
    }
    frame.repeated = false;
    Row row = found;
    if (row == null) {
      return Failures.unknown(commitError, true);
    } else if (row.owner() == Row.Owner.THIS_ATTEMPT) {
      return ours;
    } else if (claim.mayHaveExpired()) {
      // The row may have been committed and then purged, so that a retry would run again.
      return Failures.unknown(commitError, false);
    }
    // This call was authorized a moment ago, so another attempt's answer needs no second check.
    return row.isOurs() ? Failures.notCommitted(commitError) : stored(usable(row));
  }
}
