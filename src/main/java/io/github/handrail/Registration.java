package io.github.handrail;

import static java.util.Objects.requireNonNull;

import io.github.handrail.internal.hooks.Lane;
import io.github.handrail.internal.json.Json;
import io.github.handrail.internal.telemetry.Observation;
import io.github.handrail.internal.telemetry.Telemetry;
import io.github.handrail.internal.value.Frameworks;
import io.github.handrail.internal.value.HandlerTypes;
import io.github.handrail.internal.value.Redactor;
import io.github.handrail.internal.value.Text;
import io.github.handrail.internal.value.ValueException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.event.Level;

/** A handler in its registry: everything about it that is worked out once. */
final class Registration<I extends @Nullable Object, O extends @Nullable Object> {
  /** Turns a call's output into what is stored under its key, and back. */
  interface Codec<I extends @Nullable Object> {
    byte[] write(I input, Object output);

    @Nullable Object read(I input, byte[] stored, int format);
  }

  final Services services;
  final BaseHandler<I, O> handler;
  final String name;
  final HandlerKind kind;
  final Settings settings;
  final List<Interceptor> interceptors;
  final Codec<I> codec;
  final @Nullable Lane lane;
  final Telemetry telemetry;
  final boolean mapsFailures;
  private final Class<?> userClass;
  private volatile Json.@Nullable Binding binding;

  /**
   * Joins the registry.
   *
   * @param codec null to store the output as JSON of its declared type
   * @throws MisuseException if the handler could never work in this registry
   */
  Registration(
      Services services,
      BaseHandler<I, O> handler,
      String name,
      Settings settings,
      List<Interceptor> interceptors,
      @Nullable Codec<I> codec) {
    this.services = services;
    this.handler = handler;
    this.name = name;
    this.settings = settings;
    this.interceptors = interceptors;
    this.codec = codec != null ? codec : new DeclaredType();
    kind = requireNonNull(settings.kind);
    userClass = HandlerTypes.userClass(handler);
    boolean hasHook =
        HandlerTypes.overrides(
            userClass, BaseHandler.class, "afterCommit", Receipt.class, HandlerContext.class);
    check(hasHook);
    mapsFailures =
        HandlerTypes.overrides(userClass, BaseHandler.class, "mapFailure", Result.Failure.class);
    lane =
        hasHook
            ? services.lanes.add(
                requireNonNull(settings.hookCapacity),
                requireNonNull(settings.hookConcurrency),
                this::warnOfBacklog)
            : null;
    telemetry = new Telemetry(services.sinks, name, userClass, lane);
  }

  private void warnOfBacklog() {
    telemetry.warnOfBacklog();
  }

  private void check(boolean hasHook) {
    if (name.isBlank()) {
      throw new MisuseException(userClass.getName() + " has no name. Override name().");
    } else if (!Text.printable(name).equals(name)) {
      throw new MisuseException(
          userClass.getName() + " has control characters in its name. Change name().");
    }
    checkSynchronous(HandlerTypes.argument(userClass, BaseHandler.class, 1));
    if (kind != HandlerKind.MUTATION && hasHook) {
      throw new MisuseException(
          name
              + " overrides afterCommit, but only a mutation commits. Remove the override, or use"
              + " HandlerOptions.mutation().");
    } else if (kind == HandlerKind.MUTATION && !services.canTransact()) {
      throw new MisuseException(
          name
              + " is a mutation, which needs a transaction. Call Registry.Builder.dataSource, or"
              + " use HandlerOptions.query() or nonTransactional().");
    } else if (settings.needsKey() && services.idempotency == null) {
      throw new MisuseException(
          name + " requires an idempotency key. Call Registry.Builder.idempotency.");
    } else if (settings.resumeAfter != null && kind != HandlerKind.NON_TRANSACTIONAL) {
      throw new MisuseException(
          name
              + " has withResume, but only a non-transactional handler has steps. Use HandlerOptions.nonTransactional().");
    }
    try {
      if (settings.needsKey()) {
        binding().checkOutputType();
      }
    } catch (ValueException e) {
      throw Failures.refusal(e, name + " requires an idempotency key, but could never replay");
    }
  }

  private void checkSynchronous(Class<?> output) {
    if (Frameworks.isAsynchronous(output)) {
      throw new MisuseException(
          name
              + " has a future or publisher as its output, which could finish after the call."
              + " Return the value itself, and move background work to afterCommit.");
    }
  }

  /** Refuses a null from the application's code. */
  <T> T returned(@Nullable T value, String method) {
    if (value == null) {
      String instead = method.equals("validate") ? "List.of()" : "Result.ok() or a failure";
      throw new MisuseException(
          name + ": " + method + " returned null. Return " + instead + " instead.");
    }
    return value;
  }

  /** Checks what {@code execute} returned. */
  Result<O> executed(@Nullable Result<O> returned) {
    Result<O> result = returned(returned, "execute");
    if (!(result instanceof Result.Success<O> success)) {
      return result;
    } else if (success.value() != null) {
      checkSynchronous(success.value().getClass());
      tryToStore(success.value());
    }
    // It may be passing on another handler's replay, but this one did run.
    return success.replayed()
        ? new Result.Success<>(success.status(), success.value(), false, success.traceId())
        : success;
  }

  private void tryToStore(Object output) {
    if (services.onUnstorableOutput == null
        || kind == HandlerKind.QUERY
        || handler instanceof Batch) {
      return;
    }
    try {
      // The type comes first, since writing a stream or the like would use it up.
      binding().checkOutputType();
      binding().writeOutput(output);
    } catch (ValueException e) {
      services.onUnstorableOutput.accept(
          name + " would fail under an idempotency key. " + e.getMessage());
    }
  }

  Settings settingsFor(CallOptions call) {
    return requireNonNull(call, "call").settings.over(settings);
  }

  /** Ends a call that is turned away before it starts. */
  <T extends @Nullable Object> Result<T> refuse(
      @Nullable Object input, RequestContext request, Result.Failure<T> failure) {
    return services.afterCall.refused(name, input, request, recordRefusal(request, failure));
  }

  /** Counts and logs a refusal, and returns it with its trace id. */
  <T extends @Nullable Object> Result<T> recordRefusal(
      RequestContext request, Result.Failure<T> failure) {
    telemetry.invoked();
    String traceId = request.caller.traceId(null, Frame.currentTraceId());
    recordFailure(failure, traceId);
    return failure.withTraceId(traceId);
  }

  /** Opens a call's span and log scope. */
  Observation start(I input, RequestContext request, Settings options, @Nullable Frame parent) {
    Observation observation =
        telemetry.start(request.caller, parent == null ? null : parent.call.traceId);
    if (Settings.isOn(options.logInput)) {
      telemetry.logInput(() -> Inputs.REDACTOR.render(input));
    }
    return observation;
  }

  /** Records a call's result, ends its observation, and returns the result with its trace id. */
  Result<O> finish(Call<I, O> call, Observation observation, Result<O> result) {
    try {
      return record(call, observation, result);
    } catch (Throwable e) {
      // The work may be committed, so not even a full heap may replace its result.
      observation.leaveThread();
      telemetry.failedAfterResult(e);
      return result;
    }
  }

  private Result<O> record(Call<I, O> call, Observation observation, Result<O> result) {
    boolean traced = !result.traceId().isEmpty();
    String errorType = null;
    if (result instanceof Result.Success<O> success) {
      telemetry.succeeded(success, success.replayed());
      result = traced ? success : success.traced(call.traceId);
    } else if (result instanceof Result.Failure<O> failure) {
      recordFailure(failure, call.traceId);
      errorType = failure.status().http() >= 500 ? failure.code() : null;
      result = traced ? failure : failure.withTraceId(call.traceId);
    }
    Duration slow = requireNonNull(call.settings.slowThreshold);
    Duration critical = requireNonNull(call.settings.criticalThreshold);
    telemetry.finish(observation, result.status().name(), errorType, slow, critical);
    return result;
  }

  private void recordFailure(Result.Failure<?> failure, String traceId) {
    // One that has a trace id has left a handler before, and was logged there.
    Throwable cause = failure.traceId().isEmpty() ? failure.cause().orElse(null) : null;
    Level level =
        switch (cause == null ? Status.OK : failure.status()) {
          case UNHANDLED_EXCEPTION, OUTCOME_UNKNOWN -> Level.ERROR;
          case SERVICE_UNAVAILABLE -> Level.WARN;
          case CANCELED -> Level.INFO;
          default -> Level.DEBUG;
        };
    String status = failure.status().name();
    telemetry.failed(status, failure.code(), traceId, level, level == Level.INFO ? null : cause);
  }

  Json.Binding binding() {
    Json.Binding made = binding;
    if (made == null) {
      made = bind(services.json());
      binding = made;
    }
    return made;
  }

  Json.Binding bind(Json json) {
    return json.bind(userClass, BaseHandler.class);
  }

  private final class DeclaredType implements Codec<I> {
    @Override
    public byte[] write(I input, Object output) {
      return binding().writeOutput(output);
    }

    @Override
    public @Nullable Object read(I input, byte[] stored, int format) {
      return binding().readOutput(stored, format);
    }
  }

  /** Loaded when the first input is logged. */
  private static final class Inputs {
    static final Redactor REDACTOR = new Redactor(RedactData.class);
  }
}
