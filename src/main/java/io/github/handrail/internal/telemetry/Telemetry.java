package io.github.handrail.internal.telemetry;

import io.github.handrail.internal.hooks.Lane;
import io.github.handrail.internal.value.Text;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;
import org.slf4j.event.Level;

/** One handler's spans, MDC, meters and logs. */
public final class Telemetry {
  /** Why a hook did not run. */
  public enum Drop {
    FULL("its lane is full"),
    CLOSED("the registry is closed"),
    NOT_STARTED("a hook decorator did not run it, or the heap was full");

    final String why;

    Drop(String why) {
      this.why = why;
    }
  }

  // Loaded now, because a hook may be dropped when there is no memory to load a class.
  private static final Drop ROUTINE = Drop.FULL;

  private final Sinks sinks;
  private final String handler;
  private final String hookSpan;
  private final Logger logger;
  private final Meters meters;
  private final Throttle backlogWarnings = new Throttle();
  private final Throttle dropWarnings = new Throttle();

  public Telemetry(Sinks sinks, String handler, Class<?> userClass, @Nullable Lane lane) {
    this.sinks = sinks;
    this.handler = handler;
    this.hookSpan = handler + ".afterCommit";
    this.logger = LoggerFactory.getLogger(userClass);
    this.meters = new Meters(sinks.meters, handler, lane);
  }

  /** Counts a call that is turned away before it starts, and so has no span and no duration. */
  public void invoked() {
    Meters.count(meters.invoked);
  }

  public Observation start(Caller caller, @Nullable String enclosingTraceId) {
    var observation = new Observation(handler, caller);
    Quietly.run(() -> observation.openSpan(sinks.tracer, handler, null));
    observation.openLogScope(observation.chooseTraceId(enclosingTraceId));
    invoked();
    observation.startNanos = System.nanoTime();
    observation.endNanos = observation.startNanos;
    return observation;
  }

  public void logInput(Supplier<String> redacted) {
    if (isDebugEnabled()) {
      Quietly.run(() -> log(Level.DEBUG, null, "{} called with {}", handler, redacted.get()));
    }
  }

  public void succeeded(Object success, boolean replayed) {
    Meters.count(meters.succeeded);
    Meters.count(replayed ? meters.replayed : null);
    if (isDebugEnabled()) {
      log(Level.DEBUG, null, "{} succeeded: {}", handler, success);
    }
  }

  public void failed(
      String status, String code, String traceId, Level level, @Nullable Throwable cause) {
    Meters.count(meters.failed(status));
    if (level != Level.DEBUG || isDebugEnabled()) {
      log(
          level,
          cause,
          "{} failed: {}/{}, trace {}",
          handler,
          status,
          Text.printable(code),
          traceId);
    }
  }

  /**
   * Records a call's duration and ends its observation.
   *
   * @param errorType null unless the span is to be marked as an error
   */
  public void finish(
      Observation call,
      String status,
      @Nullable String errorType,
      Duration slow,
      Duration critical) {
    call.endNanos = System.nanoTime();
    long nanos = call.endNanos - call.startNanos;
    Meters.time(meters.duration, nanos);
    if (nanos > critical.toNanos()) {
      tookTooLong(Level.ERROR, nanos, "critical", critical);
    } else if (nanos > slow.toNanos()) {
      tookTooLong(Level.WARN, nanos, "slow", slow);
    }
    call.close(status, errorType);
    sinks.summariseRepeats();
  }

  private void tookTooLong(Level level, long nanos, String threshold, Duration limit) {
    String text = "{} took {} ms, past its {} threshold of {} ms";
    log(level, null, text, handler, nanos / 1_000_000, threshold, limit.toMillis());
  }

  public void retried() {
    Meters.count(meters.retried);
    log(Level.DEBUG, null, "{} is retrying after a transaction conflict", handler);
  }

  public void mapFailureFailed(Throwable e) {
    log(Level.ERROR, e, "{}.mapFailure threw or returned null; it is ignored", handler);
  }

  public void keyNotConcluded(Throwable e) {
    log(Level.ERROR, e, "{} ran, but its answer was not stored under its key", handler);
  }

  /** Runs a hook under its call's trace context and MDC, and leaves the thread as it was. */
  public void observeHook(
      Observation.Carried carried, Caller caller, String traceId, Callable<?> hook) {
    Map<String, String> threadsOwn = Quietly.get(() -> swapMdc(carried.mdc()));
    var observation = new Observation(handler, caller);
    Quietly.run(() -> observation.openSpan(sinks.tracer, hookSpan, carried.trace()));
    observation.openLogScope(traceId);
    String errorType = null;
    long start = System.nanoTime();
    try {
      hook.call();
    } catch (Throwable e) {
      errorType = e.getClass().getName();
      Meters.count(meters.hookFailed);
      log(Level.ERROR, e, "{}.afterCommit failed, trace {}", handler, traceId);
    }
    Meters.time(meters.hookDuration, System.nanoTime() - start);
    observation.close(errorType == null ? "OK" : "UNHANDLED_EXCEPTION", errorType);
    Quietly.run(() -> swapMdc(threadsOwn));
  }

  private static @Nullable Map<String, String> swapMdc(@Nullable Map<String, String> next) {
    Map<String, String> previous = MDC.getCopyOfContextMap();
    if (next != null && !next.isEmpty()) {
      MDC.setContextMap(next);
    } else if (previous != null && !previous.isEmpty()) {
      MDC.clear();
    }
    return previous;
  }

  /** Never throws. */
  public void hookDropped(String traceId, Drop drop) {
    Quietly.run(meters.countDrop);
    try {
      if (drop == ROUTINE ? isDebugEnabled() : dropWarnings.allows()) {
        Level level = drop == ROUTINE ? Level.DEBUG : Level.WARN;
        log(level, null, "{}.afterCommit dropped: {}, trace {}", handler, drop.why, traceId);
      }
    } catch (Throwable e) {
      // It is counted; only the log line is lost.
    }
  }

  /** Logs a throw from a hook's decorator, or from the library's code around it. Never throws. */
  public void hookFailedOutside(String traceId, Throwable cause) {
    try {
      log(Level.ERROR, cause, "{} failed around afterCommit, trace {}", handler, traceId);
    } catch (Throwable e) {
      // Logging needs memory too.
    }
  }

  /** Never throws. */
  public void failedAfterResult(Throwable cause) {
    try {
      log(Level.ERROR, cause, "{} could not tidy up after a call; the result stands", handler);
    } catch (Throwable e) {
      // Logging needs memory too.
    }
  }

  public static void afterCallFailed(Sinks sinks, String traceId, Throwable cause) {
    String text = "An interceptor's afterCall failed; the result stands, trace {}";
    sinks.log(Sinks.LOG, Level.ERROR, cause, text, traceId);
  }

  /** Never throws. */
  public void warnOfBacklog() {
    try {
      if (backlogWarnings.allows()) {
        String text =
            "{}'s hooks are falling behind, and calls are refused when no place is free. Raise"
                + " HookOptions.withConcurrency or withCapacity, or use withDropWhenFull for a sweep";
        log(Level.WARN, null, text, handler);
      }
    } catch (Throwable e) {
      // Logging needs memory too.
    }
  }

  public void close() {
    meters.close();
    sinks.close();
  }

  private void log(Level level, @Nullable Throwable cause, String format, Object... values) {
    sinks.log(logger, level, cause, format, values);
  }

  private boolean isDebugEnabled() {
    return Quietly.isDebugEnabled(logger);
  }
}
