package io.github.handrail;

import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * One interceptor's turn at a call. It remembers what came back from the handler, so that the
 * interceptor cannot turn a failure into a success.
 */
final class InterceptorChain<O extends @Nullable Object> implements Interceptor.Invocation {
  private final int index;
  private final Frame frame;
  private final Callable<Result<O>> steps;
  private boolean proceeded;
  private @Nullable Result<O> inner;
  private @Nullable Throwable thrown;

  private InterceptorChain(int index, Frame frame, Callable<Result<O>> steps) {
    this.index = index;
    this.frame = frame;
    this.steps = steps;
  }

  /** Runs the handler's steps inside the interceptors from {@code index} on. */
  static <O extends @Nullable Object> Result<O> run(
      int index, Frame frame, Callable<Result<O>> steps) throws Exception {
    boolean last = index == frame.call.self.interceptors.size();
    try {
      if (last) {
        return steps.call();
      }
      frame.beginIfForeign();
      return new InterceptorChain<>(index, frame, steps).intercept();
    } finally {
      if (last) {
        frame.phase = Frame.Phase.OUTSIDE;
      }
      if (frame.keyed != null) {
        frame.keyed.unwind();
      }
    }
  }

  private Result<O> intercept() throws Exception {
    Registration<?, ?> self = frame.call.self;
    Result<?> result;
    try {
      result = self.returned(self.interceptors.get(index).intercept(this), "an interceptor");
    } catch (FailureException e) {
      if (!Replays.overrules(frame, e.failure(), proceeded)) {
        throw e;
      }
      return run(index + 1, frame, steps);
    }
    if (thrown instanceof Error error) {
      throw error;
    } else if (result instanceof Result.Failure<?> failure) {
      return Replays.overrules(frame, failure, proceeded)
          ? run(index + 1, frame, steps)
          : failure.propagate();
    } else if (thrown instanceof Exception exception) {
      throw exception;
    } else if (inner == null) {
      throw new MisuseException(
          "An interceptor returned a success without running "
              + self.name
              + ". Return the result of proceed(), or a failure.");
    }
    return inner;
  }

  @Override
  public Result<?> proceed() throws Exception {
    try {
      if (proceeded || !frame.isOnThisThread() || frame.session == null) {
        throw new MisuseException(
            "An interceptor must call proceed() at most once, on its own thread, before it"
                + " returns. To retry, use HandlerOptions.withConflictRetries.");
      }
      proceeded = true;
      inner = run(index + 1, frame, steps);
      return inner;
    } catch (Throwable e) {
      thrown = e;
      frame.phase = Frame.Phase.THREW;
      throw e;
    }
  }

  @Override
  public String handler() {
    return frame.call.self.name;
  }

  @Override
  public HandlerKind kind() {
    return frame.call.self.kind;
  }

  @Override
  public @Nullable Object input() {
    return frame.call.input;
  }

  @Override
  public HandlerContext context() {
    return frame;
  }
}
