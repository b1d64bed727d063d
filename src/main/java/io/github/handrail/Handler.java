package io.github.handrail;

import org.jspecify.annotations.Nullable;

/**
 * One operation, as its callers see it. Depend on this rather than on a {@link BaseHandler}
 * subclass, and a lambda can stand in for it in a test.
 */
@FunctionalInterface
public interface Handler<TInput extends @Nullable Object, TOutput extends @Nullable Object> {
  /** Runs the operation on the calling thread. A failure is returned, not thrown. */
  @CheckReturnValue
  Result<TOutput> handle(TInput input, RequestContext request, CallOptions call);

  /** Runs the operation with {@link CallOptions#defaults()}. */
  @CheckReturnValue
  default Result<TOutput> handle(TInput input, RequestContext request) {
    return handle(input, request, CallOptions.defaults());
  }

  /**
   * Runs the operation and returns its value. Inside another handler this is the cheap form: it
   * sets no savepoint, so its failure dooms the caller's work as a failed statement does, even if
   * it is caught.
   *
   * @throws FailureException for a failure; a handler that lets it escape returns that failure
   */
  default TOutput handleOrThrow(TInput input, RequestContext request, CallOptions call) {
    return handle(input, request, call).orElseThrow();
  }

  /** Calls {@link #handleOrThrow(Object, RequestContext, CallOptions)} with default options. */
  default TOutput handleOrThrow(TInput input, RequestContext request) {
    return handleOrThrow(input, request, CallOptions.defaults());
  }
}
