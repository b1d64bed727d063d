package io.github.handrail;

import static java.util.Objects.requireNonNull;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Decides whether a caller may still see the stored answer to its own earlier call. */
final class Replays {
  private Replays() {}

  /**
   * Returns why a stored answer is withheld, or null if it is not. Only a denial withholds it, or a
   * check that could not decide: the first call may well have deleted what {@code authorize} looks
   * for.
   */
  static <O extends @Nullable Object> Result.@Nullable Failure<O> withhold(Frame frame) {
    Result<Void> decision = frame.decision;
    if (decision == null) {
      return Failures.unhandled(
          new MisuseException(
              frame.call.self.name
                  + " cannot authorize a replay, because a check threw. Return a failure instead."));
    } else if (denies(decision)) {
      return Result.failure(
          Status.FORBIDDEN,
          "IDEMPOTENCY_REPLAY_FORBIDDEN",
          "The first call with this idempotency key succeeded, but the caller may no longer see its"
              + " result.");
    }
    return isUndecided(decision) ? ((Result.Failure<Void>) decision).propagate() : null;
  }

  /**
   * Takes note of an interceptor's failure, and tells whether the call goes on in spite of it. A
   * replay does if the interceptor stopped short for a reason of its own, such as a rate limit,
   * which must not spare the caller the remaining checks.
   */
  static boolean overrules(Frame frame, Result.Failure<?> failure, boolean proceeded)
      throws SQLException {
    if (denies(failure) || isUndecided(failure)) {
      frame.decision = failure.propagate();
      return false;
    }
    return !proceeded
        && (frame.repeated || (frame.keyed != null && frame.keyed.isReplayAfterRefusal()));
  }

  /**
   * Returns what {@code proceed()} gives during a replay: the refusal, or else the stored answer.
   */
  @SuppressWarnings("NullAway") // An operation of a batch has no answer of its own.
  static <O extends @Nullable Object> Result<O> seenByInterceptors(
      Result<Void> decision, @Nullable Keyed<?, O> keyed) {
    if (decision instanceof Result.Failure<Void> failure) {
      return failure.propagate();
    }
    return keyed == null
        ? new Result.Success<>(Status.OK, null, true, "")
        : keyed.stored(requireNonNull(keyed.row()));
  }

  private static boolean denies(Result<?> result) {
    return result.status() == Status.FORBIDDEN || result.status() == Status.UNAUTHENTICATED;
  }

  static boolean isUndecided(Result<?> result) {
    return result.status().http() >= 500 || result.status() == Status.CANCELED;
  }

  /** Does what {@link #withhold} does for one operation of a batch, in the batch's frame. */
  static <I extends @Nullable Object, O extends @Nullable Object>
      Result.@Nullable Failure<O> withholdOperation(Registration<I, O> self, I input, Frame batch)
          throws Exception {
    Call<?, ?> outer = batch.call;
    CallOptions none = CallOptions.defaults();
    var call =
        new Call<>(self, input, outer.request, none, self.settings, outer.id, outer.traceId, batch);
    Frame frame = Frame.enter(call, batch);
    frame.session = batch.session;
    frame.repeated = true;
    try {
      InterceptorChain.run(0, frame, () -> self.handler.runSteps(call, frame));
      return withhold(frame);
    } catch (FailureException e) {
      return withhold(frame);
    } finally {
      frame.session = null;
      frame.exit();
    }
  }

  static <O extends @Nullable Object> Result.Failure<O> unreadable(@Nullable Throwable cause) {
    String message =
        "The first call with this idempotency key succeeded, but its result can no longer be read.";
    return Result.Failure.of(
        Status.CONFLICT, "IDEMPOTENCY_REPLAY_UNREADABLE", message, false, cause, null);
  }
}
