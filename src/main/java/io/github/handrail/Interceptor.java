package io.github.handrail;

import org.jspecify.annotations.Nullable;

/**
 * Wraps {@code validate}, {@code authorize} and {@code execute} of every handler in a registry,
 * inside the transaction: for audit rows, session settings, rate limits and Bean Validation. The
 * first interceptor added is the outermost. None runs for a scope denial. They also run for a
 * {@linkplain HandlerContext#replaying replay}, and what they write then is undone.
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
   * Wraps a handler's {@code afterCommit}, on the hook's thread; for example to time it. The hook
   * runs only if this calls it. A throw counts as the hook's own.
   */
  default void aroundHook(Receipt<?, ?> receipt, HandlerContext ctx, Hook hook) throws Exception {
    hook.run();
  }

  /**
   * Sees the result of each outermost call, on the caller's thread, once the call's connection is
   * back. That includes denials, replays and JSON that was refused; a batch is one call, named
   * {@code handrail.batch}. Interceptors see it in the order in which they were added.
   *
   * <p>It may call a mutation, for example to record a denial. That commits by itself, and neither
   * it nor what its hook calls is shown here. A throw is logged and changes no result.
   *
   * <p>A call that joined someone else's transaction is shown while that is still open. Its success
   * is provisional, and a mutation that is called from here joins the transaction too.
   *
   * @param handler the handler's name; for JSON sent to no handler, the client's own text
   * @param input not validated; null if a JSON call was refused before it had one
   */
  default void afterCall(
      String handler, @Nullable Object input, RequestContext request, Result<?> result) {}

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
