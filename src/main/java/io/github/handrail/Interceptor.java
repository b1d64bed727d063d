package io.github.handrail;

import org.jspecify.annotations.Nullable;

/**
 * Wraps {@code validate}, {@code authorize} and {@code execute} of every handler in a registry,
 * inside the transaction: for audit rows, session settings, rate limits and Bean Validation. The
 * first interceptor added is the outermost. None runs for a scope denial or a replay.
 */
@FunctionalInterface
public interface Interceptor {
  /**
   * Returns the result of {@link Invocation#proceed()}, or a failure to refuse or roll back the
   * call. A success of the interceptor's own making is ignored in favour of what the handler
   * returned or threw, so an interceptor cannot turn a failure into a commit.
   */
  Result<?> intercept(Invocation invocation) throws Exception;

  /**
   * Wraps a handler's {@code afterCommit}, on the hook's thread; for example to install a security
   * context. The hook runs only if this calls it. A throw counts as the hook's own.
   */
  default void aroundHook(Receipt<?, ?> receipt, HandlerContext ctx, Hook hook) throws Exception {
    hook.run();
  }

  /** One call on its way to a handler. */
  interface Invocation {
    /** Returns the handler's name. */
    String handler();

    /** Returns the handler's kind. */
    HandlerKind kind();

    /** Returns the input, which is not validated yet. */
    @Nullable Object input();

    /** Returns the context that the handler will get. */
    HandlerContext context();

    /** Runs the remaining interceptors and the handler. Call it at most once. */
    Result<?> proceed() throws Exception;
  }

  /** The remaining interceptors and the handler's {@code afterCommit}. */
  interface Hook {
    /** Runs them on this thread. */
    void run() throws Exception;
  }
}
