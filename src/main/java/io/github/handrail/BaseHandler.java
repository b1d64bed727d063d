package io.github.handrail;

import static java.util.Objects.requireNonNull;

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
  public final Result<TOutput> handle(TInput input, RequestContext request, CallOptions call) {
    Registration<TInput, TOutput> self = registered();
    Settings settings = self.settingsFor(call); // 1. options
    if (!settings.allows(requireNonNull(request, "request"))) { // 2. scopes
      return self.telemetry.refused(request, Result.forbidden());
    }
    var run = new Call<>(self, input, request, call, settings);
    Observation observation = self.telemetry.start(run); // 3. span, log scope, counter, clock
    try {
      Result<TOutput> result;
      Error error = null;
      try {
        run.enter(); // 4. the hook's place
        result = Retry.run(run); // 4 to 7. key, validate, authorize, execute, commit
      } catch (Throwable thrown) {
        result = run.failureFor(thrown); // 8. the table, then mapFailure
        error = thrown instanceof Error e ? e : null;
      }
      result = self.telemetry.finish(observation, run, result); // 9. record
      if (error != null) {
        throw error;
      }
      run.handOver(result, observation); // 10. afterCommit
      return result;
    } finally {
      run.exit();
    }
  }

  // Final so that a class proxy runs it too, rather than passing it to its unregistered target.
  @Override
  public final Result<TOutput> handle(TInput input, RequestContext request) {
    return handle(input, request, CallOptions.defaults());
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
   * no mutation.
   *
   * @return {@link Result#ok()} to go on, or the failure to return
   */
  protected Result<Void> authorize(TInput input, HandlerContext ctx) throws Exception {
    return Steps.ALLOWED;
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
