package io.github.handrail;

import static java.util.Objects.requireNonNull;

import io.github.handrail.internal.telemetry.Observation;
import io.github.handrail.internal.value.HandlerTypes;
import io.github.handrail.internal.value.LazyId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One operation. Subclass it, write {@link #execute}, and pass an instance to {@link
 * Registry#register}. A handler is long-lived, shared between threads, and belongs to one registry.
 *
 * @param <TInput> the input; {@code Void} for none
 * @param <TOutput> the value of a success; {@code Void} for none
 */
public abstract class BaseHandler<TInput extends @Nullable Object, TOutput extends @Nullable Object>
    implements Handler<TInput, TOutput> {
  private static final Result<Void> ALLOWED = Result.ok();

  // Written by register, not by a constructor, so that a class proxy has it too.
  volatile @Nullable Registration<TInput, TOutput> registration;

  /** Creates a handler that is not registered yet. */
  protected BaseHandler() {}

  /**
   * Runs the operation on the calling thread, as {@code retry(boundary(idempotency(interceptors(
   * validate, authorize, execute))))}. Called from another handler's {@code execute}, it joins that
   * transaction under a savepoint.
   *
   * @throws MisuseException if this handler is not registered
   * @throws Error if the handler threw one, after the rollback
   */
  @Override
  @CheckReturnValue
  public final Result<TOutput> handle(TInput input, RequestContext request, CallOptions call) {
    Registration<TInput, TOutput> self = registered();
    Settings settings = self.settingsFor(call);
    if (!settings.allows(requireNonNull(request, "request"))) {
      return self.refuse(input, request, Result.forbidden());
    }
    Frame parent = Frame.current();
    Observation observation = self.start(input, request, settings, parent);
    var run =
        new Call<>(
            self, input, request, call, settings, new LazyId(), observation.traceId(), parent);
    Frame frame = Frame.enter(run, parent);
    Boundary<TInput, TOutput> boundary = Boundary.of(run, frame);
    Result<TOutput> result = null;
    try {
      try {
        result = boundary.run(() -> InterceptorChain.run(0, frame, () -> runSteps(run, frame)));
      } catch (Error error) {
        self.finish(run, observation, Failures.unhandled(error));
        throw error;
      } catch (Throwable thrown) {
        result = failureFor(run, thrown);
      }
      result = self.finish(run, observation, boundary.judge(result));
      boundary.handOver(result, observation);
      return result;
    } finally {
      frame.exit();
      boundary.close(result);
    }
  }

  @SuppressWarnings("unchecked") // A frame and its key belong to the same call.
  final Result<TOutput> runSteps(Call<TInput, TOutput> call, Frame frame) throws Exception {
    frame.phase = Frame.Phase.CHECKING;
    List<InputError> errors = call.self.returned(validate(call.input), "validate");
    if (!errors.isEmpty() && !frame.isReplay()) {
      return Result.invalid(errors);
    }
    frame.beforeAuthorize();
    Result<Void> decision;
    try {
      decision = call.self.returned(authorize(call.input, frame), "authorize");
    } catch (FailureException e) {
      frame.decision = e.failure().propagate();
      throw e;
    }
    var keyed = (Keyed<TInput, TOutput>) frame.keyed;
    if (frame.isReplay()) {
      frame.decision = decision;
      return Replays.seenByInterceptors(decision, keyed);
    } else if (decision instanceof Result.Failure<Void> denial) {
      return denial.propagate();
    }
    frame.beginExecute();
    return keyed == null
        ? call.self.executed(execute(call.input, frame))
        : keyed.execute(() -> call.self.executed(execute(call.input, frame)));
  }

  /** Maps a throw to a failure, then applies mapFailure. A nested call's failure passes through. */
  final Result.Failure<TOutput> failureFor(Call<TInput, TOutput> call, Throwable thrown) {
    Result.Failure<TOutput> passing = Failures.passing(thrown);
    if (passing != null) {
      return passing;
    }
    Result.Failure<TOutput> failure = Failures.of(call, thrown);
    try {
      return requireNonNull(mapFailure(failure), "mapFailure returned null");
    } catch (Throwable e) {
      call.self.telemetry.mapFailureFailed(e);
      return failure;
    }
  }

  // Final so that a class proxy runs it too, rather than passing it to its unregistered target.
  @Override
  @CheckReturnValue
  public final Result<TOutput> handle(TInput input, RequestContext request) {
    return handle(input, request, CallOptions.defaults());
  }

  @Override
  public final TOutput handleOrThrow(TInput input, RequestContext request, CallOptions call) {
    try {
      return handle(input, request, call.failingWithCaller()).orElseThrow();
    } catch (Throwable e) {
      Nesting.doomCaller(e);
      throw e;
    }
  }

  @Override
  public final TOutput handleOrThrow(TInput input, RequestContext request) {
    return handleOrThrow(input, request, CallOptions.defaults());
  }

  /**
   * Returns the name used in meters, spans, JSON calls and the scope of idempotency keys. The
   * default is the simple class name. It is read once, at registration.
   */
  protected String name() {
    return HandlerTypes.userClass(this).getSimpleName();
  }

  /** Returns this handler's kind and options. They are read once, at registration. */
  protected HandlerOptions defaultOptions() {
    return HandlerOptions.defaults();
  }

  /**
   * Returns what is wrong with the input. Anything listed fails the call before it is authorized.
   */
  protected List<InputError> validate(TInput input) {
    return List.of();
  }

  /**
   * Decides whether this caller may act on this input. If it uses {@code ctx.connection()}, that is
   * the transaction which {@link #execute} continues, so its locks hold. It may call queries, but
   * no mutation. It also runs before a stored answer is {@linkplain HandlerContext#replaying
   * replayed}.
   *
   * @return {@link Result#ok()} to go on, or the failure to return
   */
  protected Result<Void> authorize(TInput input, HandlerContext ctx) throws Exception {
    return ALLOWED;
  }

  /**
   * Returns what must be the same for a repeat of an idempotency key to count as the same request.
   * The default is the whole input. Override it to leave out a value that the server fills in, or
   * to stand in for one that cannot be compared, such as an upload. A JSON call goes by its body
   * instead.
   */
  protected @Nullable Object fingerprint(TInput input) {
    return input;
  }

  /**
   * Does the work, synchronously. A success commits; a failure or any throw rolls back. Effects
   * outside the database cannot be rolled back, so they belong in {@link #afterCommit}.
   */
  protected abstract Result<TOutput> execute(TInput input, HandlerContext ctx) throws Exception;

  /**
   * Runs once for each committed operation of a mutation, on another thread. A throw is logged and
   * counted, and changes nothing. It is not retried, and a crash loses it: for an effect that must
   * happen, store the intent in {@link #execute} and start a sweep from here.
   *
   * <p>It has none of the caller's thread-locals, unless a {@link Registry.Builder#hookDecorator}
   * or the executor carries them. The receipt's input and output are not copies; see {@link
   * Receipt}.
   */
  protected void afterCommit(Receipt<TInput, TOutput> receipt, HandlerContext ctx)
      throws Exception {}

  /**
   * Refines the failure that a throw became, after the rollback; for example, by giving a {@link
   * Result.Failure#constraint()} its own code. It never sees a returned failure, a {@link
   * FailureException}, an {@code Error} or an unknown outcome.
   */
  protected Result.Failure<TOutput> mapFailure(Result.Failure<TOutput> failure) {
    return failure;
  }

  private Registration<TInput, TOutput> registered() {
    Registration<TInput, TOutput> self = registration;
    if (self == null) {
      throw new MisuseException(
          HandlerTypes.userClass(this).getName()
              + " is not registered. Pass it to Registry.register before calling it.");
    }
    return self;
  }
}
