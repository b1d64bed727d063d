package io.github.handrail;

import static java.util.Objects.requireNonNull;

import io.github.handrail.internal.hooks.Lane;
import io.github.handrail.internal.json.Redactor;
import io.github.handrail.internal.json.Text;
import io.opentelemetry.context.Context;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;
import org.slf4j.event.Level;

/** Owns one handler's spans, MDC, meters and logs. No method throws. */
final class Telemetry {
  private final Sinks sinks;
  private final String handler;
  private final String hookSpan;
  private final Logger logger;
  private final Meters meters;
  private final Sinks.Throttle backlogWarnings = new Sinks.Throttle();

  Telemetry(Sinks sinks, String handler, Class<?> userClass, @Nullable Lane lane) {
    this.sinks = sinks;
    this.handler = handler;
    this.hookSpan = handler + ".afterCommit";
    this.logger = LoggerFactory.getLogger(userClass);
    this.meters = new Meters(sinks.meters, handler, lane);
  }

  /** Records a call that was turned away before it started: no span and no duration. */
  <O extends @Nullable Object> Result<O> refused(
      RequestContext request, Result.Failure<O> failure) {
    Meters.count(meters.invoked);
    String traceId = TraceIds.of(request);
    recordFailure(failure, traceId);
    return failure.withTraceId(traceId);
  }

  Observation start(Call<?, ?> call) {
    var observation = new Observation();
    observation.openSpan(sinks.tracer, handler, null);
    call.traceId = TraceIds.of(call.request, observation.context, call.parent);
    observation.openLogScope(handler, call.traceId, call.request);
    Meters.count(meters.invoked);
    if (Settings.isOn(call.settings.logInput) && isDebugEnabled()) {
      logInput(call.input);
    }
    observation.startNanos = System.nanoTime();
    return observation;
  }

  /** Loaded when the first input is logged. */
  private static final class Inputs {
    static final Redactor REDACTOR = new Redactor(RedactData.class);
  }

  private void logInput(@Nullable Object input) {
    try {
      String shown = Inputs.REDACTOR.render(input);
      sinks.log(logger, Level.DEBUG, null, "{} called with {}", handler, shown);
    } catch (Throwable e) {
      Sinks.broken(e);
    }
  }

  /** Records the outcome, ends the observation, and returns the result with its trace id. */
  <O extends @Nullable Object> Result<O> finish(
      Observation observation, Call<?, O> call, Result<O> result) {
    call.endNanos = System.nanoTime();
    long nanos = call.endNanos - observation.startNanos;
    Meters.time(meters.duration, nanos);
    boolean traced = !result.traceId().isEmpty();
    String errorType = null;
    if (result instanceof Result.Success<O> success) {
      recordSuccess(success);
      result = traced ? success : success.traced(call.traceId);
    } else if (result instanceof Result.Failure<O> failure) {
      recordFailure(failure, call.traceId);
      errorType = failure.status().http() >= 500 ? failure.code() : null;
      result = traced ? failure : failure.withTraceId(call.traceId);
    }
    logIfSlow(call.settings, nanos);
    observation.close(handler, call.request, result.status(), errorType);
    return result;
  }

  private void recordSuccess(Result.Success<?> success) {
    Meters.count(meters.succeeded);
    if (success.replayed()) {
      Meters.count(meters.replayed);
    }
    if (isDebugEnabled()) {
      sinks.log(logger, Level.DEBUG, null, "{} succeeded: {}", handler, success);
    }
  }

  private void recordFailure(Result.Failure<?> failure, String traceId) {
    Meters.count(meters.failed(failure.status()));
    // One that has a trace id has left a handler before, and was logged there.
    Throwable cause = failure.traceId().isEmpty() ? failure.cause().orElse(null) : null;
    Level level = cause == null ? Level.DEBUG : levelOf(failure.status());
    if (level != Level.DEBUG || isDebugEnabled()) {
      sinks.log(
          logger,
          level,
          level == Level.INFO ? null : cause,
          "{} failed: {}/{}, trace {}",
          handler,
          failure.status(),
          Text.printable(failure.code()),
          traceId);
    }
  }

  private static Level levelOf(Status status) {
    return switch (status) {
      case UNHANDLED_EXCEPTION, OUTCOME_UNKNOWN -> Level.ERROR;
      case SERVICE_UNAVAILABLE -> Level.WARN;
      case CANCELED -> Level.INFO;
      default -> Level.DEBUG;
    };
  }

  private void logIfSlow(Settings settings, long nanos) {
    Duration critical = requireNonNull(settings.criticalThreshold);
    Duration slow = requireNonNull(settings.slowThreshold);
    boolean isCritical = nanos > critical.toNanos();
    if (isCritical || nanos > slow.toNanos()) {
      sinks.log(
          logger,
          isCritical ? Level.ERROR : Level.WARN,
          null,
          "{} took {} ms, past its {} threshold of {} ms",
          handler,
          TimeUnit.NANOSECONDS.toMillis(nanos),
          isCritical ? "critical" : "slow",
          (isCritical ? critical : slow).toMillis());
    }
  }

  void retried() {
    Meters.count(meters.retried);
    sinks.log(logger, Level.DEBUG, null, "{} is retrying after a transaction conflict", handler);
  }

  void mapFailureFailed(Throwable e) {
    sinks.log(
        logger, Level.ERROR, e, "{}.mapFailure threw or returned null; it is ignored", handler);
  }

  void keyNotConcluded(Throwable e) {
    sinks.log(
        logger, Level.ERROR, e, "{} ran, but its answer was not stored under its key", handler);
  }

  /** What a hook takes with it from the caller's thread. */
  record Carried(@Nullable Context trace, @Nullable Map<String, String> mdc) {}

  static Carried carry(Observation call) {
    try {
      Context trace = call.context != null ? call.context : Context.current();
      return new Carried(trace, MDC.getCopyOfContextMap());
    } catch (Throwable e) {
      Sinks.broken(e);
      return new Carried(null, null);
    }
  }

  /** Runs a hook under the call's trace context and MDC, and leaves the thread as it was. */
  void observeHook(Carried carried, RequestContext request, String traceId, Interceptor.Hook hook) {
    Map<String, String> threadsOwn = swapMdc(carried.mdc());
    var observation = new Observation();
    observation.openSpan(sinks.tracer, hookSpan, carried.trace());
    observation.openLogScope(handler, traceId, request);
    String errorType = null;
    long start = System.nanoTime();
    try {
      hook.run();
    } catch (Throwable e) {
      errorType = e.getClass().getName();
      Meters.count(meters.hookFailed);
      sinks.log(logger, Level.ERROR, e, "{}.afterCommit failed, trace {}", handler, traceId);
    }
    Meters.time(meters.hookDuration, System.nanoTime() - start);
    Status status = errorType == null ? Status.OK : Status.UNHANDLED_EXCEPTION;
    observation.close(handler, request, status, errorType);
    swapMdc(threadsOwn);
  }

  private static @Nullable Map<String, String> swapMdc(@Nullable Map<String, String> next) {
    try {
      Map<String, String> previous = MDC.getCopyOfContextMap();
      if (next != null && !next.isEmpty()) {
        MDC.setContextMap(next);
      } else if (previous != null && !previous.isEmpty()) {
        MDC.clear();
      }
      return previous;
    } catch (Throwable e) {
      Sinks.broken(e);
      return null;
    }
  }

  void hookDropped(String traceId, boolean closed) {
    Meters.count(meters.hookDropped);
    // With withDropWhenFull a drop is routine; at close it is a loss.
    if (closed ? backlogWarnings.allows() : isDebugEnabled()) {
      String why = closed ? "the registry is closed" : "its lane is full";
      Level level = closed ? Level.WARN : Level.DEBUG;
      sinks.log(logger, level, null, "{}.afterCommit dropped: {}, trace {}", handler, why, traceId);
    }
  }

  void warnOfBacklog() {
    if (backlogWarnings.allows()) {
      sinks.log(
          logger,
          Level.WARN,
          null,
          "{}'s hooks are falling behind, and calls are refused when no place is free. Raise"
              + " HookOptions.withConcurrency or withCapacity, or use withDropWhenFull for a sweep",
          handler);
    }
  }

  void close() {
    meters.close();
  }

  private boolean isDebugEnabled() {
    try {
      return logger.isDebugEnabled();
    } catch (Throwable e) {
      Sinks.broken(e);
      return false;
    }
  }
}
