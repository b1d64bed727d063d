package io.github.handrail;

import org.jspecify.annotations.Nullable;

/**
 * Gives an application's exceptions their statuses, for every handler of a registry. It is asked
 * about what was thrown and then about each cause, until it or another mapper answers. The answer
 * comes before the built-in table and {@link BaseHandler#mapFailure}, and keeps the throw as its
 * {@link Result.Failure#cause() cause}.
 *
 * <p>It is not asked about an {@code Error}, a {@link FailureException}, an unknown outcome, or a
 * call that was canceled or ran out of time. A mapper that throws is logged and skipped.
 */
@FunctionalInterface
public interface FailureMapper {
  /** Returns the failure that this exception stands for, or null to leave it to others. */
  Result.@Nullable Failure<?> map(Throwable thrown);
}
