package io.github.handrail;

import static java.util.Objects.requireNonNull;

import io.github.handrail.internal.jdbc.GuardException;
import io.github.handrail.internal.jdbc.Lease;
import io.github.handrail.internal.keys.Answer;
import io.github.handrail.internal.keys.Claim;
import io.github.handrail.internal.keys.Key;
import io.github.handrail.internal.keys.Row;
import io.github.handrail.internal.value.ValueException;
import java.sql.SQLException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * One attempt of a call that has an idempotency key. It either runs the handler, or replays the
 * stored answer to a caller who may still see it.
 *
 * <p>The key is claimed when the call first uses the database, or else just before {@code execute}.
 * Until then an interceptor can still choose the database, exactly as it could without a key.
 */
abstract class Keyed<I extends @Nullable Object, O extends @Nullable Object> {
  final Call<I, O> call;
  final Frame frame;
  final Claim claim;
  private boolean claimed;
  private boolean unrouted;
  private @Nullable Row row;
  private @Nullable Exception refusal;

  Keyed(Call<I, O> call, Frame frame, Key key) {
    this.call = call;
    this.frame = frame;
    this.claim = new Claim(key, call, frame::borrowFor);
  }

  /** Gets as far as {@link #claimOnce}, if nothing has yet. */
  abstract void reachDatabase() throws SQLException;

  /** Runs {@code execute}, which this attempt has the key for. */
  Result<O> execute(Callable<Result<O>> execute) throws Exception {
    return execute.call();
  }

  /** Runs when the handler's steps have ended, and again after each interceptor. */
  void unwind() {}

  /** Undoes a pass of the interceptors that was only for show, with any hooks that it caused. */
  static void discard(Transaction scratch) {
    scratch.close();
    scratch.hooks.dropAfter(0);
    scratch.hooks.releasePlaces();
  }

  /** Makes the claim. It returns null if another call still has the key. */
  interface Claimer {
    @Nullable Row claim() throws SQLException;
  }

  /** Returns once the key is this attempt's or has an answer to replay. Otherwise it throws. */
  final void claimOnce(Claimer claimer) throws SQLException {
    if (!claimed) {
      claimed = true;
      try {
        row = usable(claimer.claim());
      } catch (Claim.Unconfirmed e) {
        refusal = new FailureException(Failures.unknown(e, true));
      } catch (SQLException | RuntimeException e) {
        refusal = e;
      }
    }
    if (refusal instanceof SQLException e) {
      throw e;
    } else if (refusal != null) {
      throw (RuntimeException) refusal;
    }
  }

  final Row usable(@Nullable Row found) throws GuardException {
    if (found == null) {
      throw inFlight(call);
    } else if (found.owner() == Row.Owner.OTHER_INPUT) {
      throw Failures.refusal(
          Status.UNPROCESSABLE,
          "IDEMPOTENCY_KEY_REUSED",
          "This idempotency key was already used with a different input.");
    } else if (!found.isOurs() && !found.isReplay()) {
      throw Failures.refusal(
          Status.OUTCOME_UNKNOWN,
          "IDEMPOTENCY_ABANDONED",
          "The first call with this idempotency key left no answer, and will not be run again.");
    }
    return found;
  }

  static FailureException inFlight(Call<?, ?> call) throws GuardException {
    call.checkNotStopped();
    String message = "A call with this idempotency key is still running.";
    return new FailureException(
        Result.Failure.of(Status.CONFLICT, "IDEMPOTENCY_IN_FLIGHT", message, true, null, null));
  }

  /** Returns what the claim found, or null if it has not been made or was refused. */
  final @Nullable Row row() {
    return row;
  }

  /** Tells whether the key has an answer already. That takes the claim, so it may wait. */
  final boolean isReplay() throws SQLException {
    if (row == null) {
      reachDatabase();
      claimOnce(() -> null);
    }
    return requireNonNull(row).isReplay();
  }

  /** Runs the interceptors and the handler's steps, which ask this object what to do. */
  final Result<O> run(Callable<Result<O>> work) throws Exception {
    frame.keyed = this;
    frame.decision = null;
    try {
      Result<O> result = work.call();
      if (!isReplayAfterRefusal()) {
        return result;
      }
    } catch (FailureException e) {
      if ((claimed && row == null) || !isReplayAfterRefusal()) {
        throw e;
      }
    }
    Result.Failure<O> withheld = Replays.withhold(frame);
    return withheld != null ? withheld : stored(requireNonNull(row));
  }

  /** As {@link #isReplay}, but outside an interceptor a routing data source may have no target. */
  final boolean isReplayAfterRefusal() throws SQLException {
    // A call that is shed with a 5xx gets that answer either way, so it spares the database.
    if (claimed || unrouted || (frame.decision != null && Replays.isUndecided(frame.decision))) {
      return claimed && isReplay();
    }
    try {
      return isReplay();
    } catch (FailureException e) {
      throw e;
    } catch (RuntimeException noTarget) {
      frame.forgetFailedTransaction();
      claimed = false;
      refusal = null;
      unrouted = true;
      return false;
    }
  }

  /** Returns the answer in a row as a replay. */
  @SuppressWarnings({"unchecked", "NullAway"}) // It is read as the handler's output type.
  final Result<O> stored(Row found) {
    byte[] output = found.answer().output();
    try {
      O value =
          output == null ? null : (O) call.self.codec.read(call.input, output, found.format());
      return new Result.Success<>(Status.valueOf(found.answer().outcome()), value, true, "");
    } catch (ValueException e) {
      return Replays.unreadable(new MisuseException(call.self.name + ": " + e.getMessage()));
    }
  }

  final Answer encode(Result.Success<O> success) {
    O value = success.value();
    try {
      byte[] output = value == null ? null : call.self.codec.write(call.input, value);
      return new Answer(success.status().name(), output);
    } catch (ValueException e) {
      throw Failures.refusal(
          e, call.self.name + " has an output that cannot be stored for a replay");
    }
  }

  final void helpPurge(Lease lease) {
    RequestContext.Org org = call.request.org;
    frame.services().purge.helpIfRouted(lease, org == null ? "" : org.id());
  }
}
