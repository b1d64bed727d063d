package io.github.handrail.keys;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.Result;
import io.github.handrail.Status;

/** Assertions on a result that hand back what is in it. */
public final class Outcomes {
  private Outcomes() {}

  /** The value of a success that was not a replay. */
  public static <T> T fresh(Result<T> result) {
    return value(result, false);
  }

  /** The value of a replay. */
  public static <T> T replayed(Result<T> result) {
    return value(result, true);
  }

  /** A failure with this status. */
  public static Result.Failure<?> failed(Result<?> result, Status status) {
    assertThat(result.status()).as("%s", result).isEqualTo(status);
    return (Result.Failure<?>) result;
  }

  /** A failure with this status and code. */
  public static Result.Failure<?> failed(Result<?> result, Status status, String code) {
    Result.Failure<?> failure = failed(result, status);
    assertThat(failure.code()).isEqualTo(code);
    return failure;
  }

  private static <T> T value(Result<T> result, boolean replayed) {
    if (result instanceof Result.Failure<T> failure) {
      throw new AssertionError("Expected a success, got " + failure, failure.cause().orElse(null));
    }
    assertThat(((Result.Success<T>) result).replayed()).as("replayed").isEqualTo(replayed);
    return result.orElseThrow();
  }
}
