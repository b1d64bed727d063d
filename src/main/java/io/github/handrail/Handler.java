package io.github.handrail;

import org.jspecify.annotations.Nullable;

/**
 * One operation, as its callers see it. Depend on this rather than on a {@link BaseHandler}
 * subclass, and a lambda can stand in for it in a test.
 */
@FunctionalInterface
public interface Handler<TInput extends @Nullable Object, TOutput extends @Nullable Object> {
  /** Runs the operation on the calling thread. A failure is returned, not thrown. */
  Result<TOutput> handle(TInput input, RequestContext request, CallOptions call);

  /** Runs the operation with {@link CallOptions#defaults()}. */
  default Result<TOutput> handle(TInput input, RequestContext request) {
    return handle(input, request, CallOptions.defaults());
  }
}
