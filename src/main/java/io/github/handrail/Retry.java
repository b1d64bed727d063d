package io.github.handrail;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Reruns an outermost call after a transaction conflict. Each attempt starts from nothing. */
final class Retry {
  private static final long FIRST_PAUSE_NANOS = 4_000_000;
  private static final int DOUBLINGS = 5;

  private Retry() {}

  static <I extends @Nullable Object, O extends @Nullable Object> Result<O> run(Call<I, O> call)
      throws Throwable {
    boolean outermost = call.joined == null && call.self.kind != HandlerKind.NON_TRANSACTIONAL;
    int retries = outermost ? requireNonNull(call.settings.conflictRetries) : 0;
    for (int attempt = 0; ; attempt++) {
      try {
        Result<O> result = Boundary.run(call);
        if (attempt == retries
            || !(result instanceof Result.Failure<O> failure)
            || !Failures.isConflict(failure)
            || !pause(call, attempt)) {
          return result;
        }
      } catch (Exception e) {
        if (attempt == retries || !Failures.isConflict(e) || !pause(call, attempt)) {
          throw e;
        }
      }
      call.undoTo(0);
      call.self.telemetry.retried();
    }
  }

  /** Waits for a random and growing time, unless that would pass the deadline. */
  static boolean pause(Call<?, ?> call, int attempt) {
    long longest = FIRST_PAUSE_NANOS << Math.min(attempt, DOUBLINGS);
    long pause = ThreadLocalRandom.current().nextLong(longest / 4, longest);
    if (pause >= call.nanosLeft()) {
      return false;
    }
    LockSupport.parkNanos(pause);
    return true;
  }
}
