package io.github.handrail;

import io.github.handrail.internal.value.Text;

/**
 * A failure, thrown by {@link Result#orElseThrow()}. When it escapes a handler, that handler
 * returns the same failure. It has no cause, because the original exception may quote data.
 */
public final class FailureException extends RuntimeException {
  private final Result.Failure<?> failure;

  FailureException(Result.Failure<?> failure) {
    super(Text.printable(failure.status() + "/" + failure.code() + ": " + failure.message()), null);
    this.failure = failure;
  }

  /** Returns the failure. */
  public Result.Failure<?> failure() {
    return failure;
  }
}
