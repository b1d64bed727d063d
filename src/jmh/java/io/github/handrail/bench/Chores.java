package io.github.handrail.bench;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Timer;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.TraceId;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.Scope;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/** Handrail's observable work around a call and its hook, by hand, for the other contenders. */
final class Chores implements AutoCloseable {
  /** As many as Handrail runs at once by default, and as Spring Boot's executor has. */
  static final int HOOK_THREADS = 8;

  private static final Logger LOG = LoggerFactory.getLogger(Chores.class);
  private static final AttributeKey<String> NAME = AttributeKey.stringKey("handrail.handler.name");
  private static final AttributeKey<String> STATUS = AttributeKey.stringKey("handrail.status");
  private static final AttributeKey<String> USER = AttributeKey.stringKey("user.id");
  private static final String HANDLER_KEY = "handrail.handler";
  private static final String TRACE_KEY = "handrail.trace_id";
  private static final String USER_KEY = "handrail.user_id";

  record Caller(String userId, Set<String> scopes, String traceId) {}

  final Caller caller = new Caller(Rig.USER, Set.of(Rig.SCOPE), null);

  private final Rig rig;
  private final Tracer tracer;
  private final Counter invoked;
  private final Counter succeeded;
  private final Timer duration;
  private final Timer hookDuration;
  private final ExecutorService hooks;

  Chores(Rig rig) {
    this.rig = rig;
    tracer = rig.openTelemetry().getTracer("bench");
    invoked = rig.meters().counter("handrail.handler.invoked", "handler", Rig.HANDLER);
    succeeded = rig.meters().counter("handrail.handler.succeeded", "handler", Rig.HANDLER);
    duration = rig.meters().timer("handrail.handler.duration", "handler", Rig.HANDLER);
    hookDuration =
        hasHook() ? rig.meters().timer("handrail.hook.duration", "handler", Rig.HANDLER) : null;
    hooks = hasHook() ? Executors.newFixedThreadPool(HOOK_THREADS) : null;
  }

  boolean hasHook() {
    return rig.hook() != null;
  }

  void checkScope() {
    if (!caller.scopes().contains(Rig.SCOPE)) {
      throw new SecurityException("The caller lacks " + Rig.SCOPE);
    }
  }

  <T> T observe(Callable<T> call) throws Exception {
    var observation = new Observation();
    boolean success = false;
    try {
      T output = call.call();
      success = true;
      return output;
    } finally {
      observation.end(success);
    }
  }

  /** Hands the hook, if there is one, to another thread. */
  void startHook(String input) {
    if (hasHook()) {
      hooks.execute(asHook(() -> rig.hook().accept(input)));
    }
  }

  /** Wraps a task in this thread's MDC and trace context, a child span and the hook timer. */
  @SuppressWarnings("try")
  Runnable asHook(Runnable task) {
    Map<String, String> mdc = MDC.getCopyOfContextMap();
    Context parent = Context.current();
    return () -> {
      MDC.setContextMap(mdc);
      Span span = tracer.spanBuilder(Rig.HANDLER + ".afterCommit").setParent(parent).startSpan();
      long start = System.nanoTime();
      boolean success = false;
      try (Scope ignored = parent.with(span).makeCurrent()) {
        task.run();
        success = true;
      } finally {
        describe(span, success);
        hookDuration.record(System.nanoTime() - start, TimeUnit.NANOSECONDS);
        span.end();
        MDC.clear();
      }
    };
  }

  private void describe(Span span, boolean success) {
    if (span.isRecording()) {
      span.setAttribute(NAME, Rig.HANDLER).setAttribute(USER, caller.userId());
      span.setAttribute(STATUS, success ? "OK" : "UNHANDLED_EXCEPTION");
    }
  }

  @Override
  public void close() {
    if (hasHook()) {
      hooks.shutdown();
    }
  }

  /** The span, log scope and meters of one call. */
  private final class Observation {
    private final String earlierHandler = MDC.get(HANDLER_KEY);
    private final String earlierTrace = MDC.get(TRACE_KEY);
    private final String earlierUser = MDC.get(USER_KEY);
    private final Span span = tracer.spanBuilder(Rig.HANDLER).startSpan();
    private final Scope scope;
    private final long start;

    @SuppressWarnings("MustBeClosedChecker")
    Observation() {
      scope = span.makeCurrent();
      MDC.put(HANDLER_KEY, Rig.HANDLER);
      MDC.put(TRACE_KEY, traceId());
      MDC.put(USER_KEY, caller.userId());
      invoked.increment();
      start = System.nanoTime();
    }

    void end(boolean success) {
      duration.record(System.nanoTime() - start, TimeUnit.NANOSECONDS);
      if (success) {
        succeeded.increment();
        LOG.debug("{} succeeded", Rig.HANDLER);
      }
      describe(span, success);
      restore(HANDLER_KEY, earlierHandler);
      restore(TRACE_KEY, earlierTrace);
      restore(USER_KEY, earlierUser);
      scope.close();
      span.end();
    }

    private String traceId() {
      if (caller.traceId() != null) {
        return caller.traceId();
      }
      SpanContext context = span.getSpanContext();
      if (context.isValid()) {
        return context.getTraceId();
      }
      ThreadLocalRandom random = ThreadLocalRandom.current();
      return TraceId.fromLongs(random.nextLong(), random.nextLong());
    }

    private static void restore(String key, String earlier) {
      if (earlier == null) {
        MDC.remove(key);
      } else {
        MDC.put(key, earlier);
      }
    }
  }
}
