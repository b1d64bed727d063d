package io.github.handrail;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The handler's own code, inside the interceptors: validate, authorize, execute. */
final class Steps {
  static final Result<Void> ALLOWED = Result.ok();

  private Steps() {}

  static <I extends @Nullable Object, O extends @Nullable Object> Result<O> run(Call<I, O> call)
      throws Exception {
    // A batch is no user's handler; each of its operations passes the interceptors.
    return from(call.isBatch() ? call.services.interceptors.size() : 0, call);
  }

  private static <I extends @Nullable Object, O extends @Nullable Object> Result<O> from(
      int interceptor, Call<I, O> call) throws Exception {
    if (interceptor < call.services.interceptors.size()) {
      call.beginIfForeign();
      return new Link<>(interceptor, call).intercept();
    }
    Result.Failure<O> refusal = check(call);
    if (refusal != null) {
      return refusal;
    }
    Result<O> result = returned(call.self.handler.execute(call.input, call), call, "execute");
    if (!(result instanceof Result.Success<O> success)) {
      return result;
    } else if (success.value() != null) {
      HandlerTypes.checkSynchronous(call.self.name, success.value().getClass());
    }
    // It may be passing on another handler's replay, but this one did run.
    return success.replayed()
        ? new Result.Success<>(success.status(), success.value(), false, success.traceId())
        : success;
  }

  private static <I extends @Nullable Object, O extends @Nullable Object>
      Result.@Nullable Failure<O> check(Call<I, O> call) throws Exception {
    BaseHandler<I, O> handler = call.self.handler;
    call.checking = true;
    try {
      List<InputError> errors = returned(handler.validate(call.input), call, "validate");
      if (!errors.isEmpty()) {
        return Result.invalid(errors);
      }
      call.beginIfForeign();
      Result<Void> decision = returned(handler.authorize(call.input, call), call, "authorize");
      return decision instanceof Result.Failure<Void> denial ? denial.propagate() : null;
    } finally {
      call.checking = false;
    }
  }

  private static <T> T returned(@Nullable T value, Call<?, ?> call, String method) {
    if (value == null) {
      String instead = method.equals("validate") ? "List.of()" : "Result.ok() or a failure";
      throw new MisuseException(
          call.self.name + ": " + method + " returned null. Return " + instead + " instead.");
    }
    return value;
  }

  /**
   * One interceptor's turn. It remembers what came from inside, which the interceptor cannot undo.
   */
  private static final class Link<I extends @Nullable Object, O extends @Nullable Object>
      implements Interceptor.Invocation {
    private final int index;
    private final Call<I, O> call;
    private boolean proceeded;
    private @Nullable Result<O> inner;
    private @Nullable Throwable thrown;

    Link(int index, Call<I, O> call) {
      this.index = index;
      this.call = call;
    }

    Result<O> intercept() throws Exception {
      Interceptor interceptor = call.services.interceptors.get(index);
      Result<?> result = returned(interceptor.intercept(this), call, "an interceptor");
      if (thrown instanceof Error error) {
        throw error;
      } else if (result instanceof Result.Failure<?> failure) {
        return failure.propagate();
      } else if (thrown instanceof Exception exception) {
        throw exception;
      } else if (inner == null) {
        throw new MisuseException(
            "An interceptor returned a success without running "
                + call.self.name
                + ". Return the result of proceed(), or a failure.");
      }
      return inner;
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public Result<?> proceed() throws Exception {
      try {
        if (proceeded || call.thread != Thread.currentThread() || call.session == null) {
          throw new MisuseException(
              "An interceptor must call proceed() at most once, on its own thread, before it"
                  + " returns. To retry, use HandlerOptions.withConflictRetries.");
        }
        proceeded = true;
        inner = from(index + 1, call);
        return inner;
      } catch (Throwable e) {
        thrown = e;
        call.threw = true;
        throw e;
      }
    }

    @Override
    public String handler() {
      return call.self.name;
    }

    @Override
    public HandlerKind kind() {
      return call.self.kind;
    }

    @Override
    public @Nullable Object input() {
      return call.input;
    }

    @Override
    public HandlerContext context() {
      return call;
    }
  }
}
