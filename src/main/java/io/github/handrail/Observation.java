package io.github.handrail;

import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.Scope;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

/**
 * The span and the log scope of one call or hook, and what they displaced on the thread. No method
 * throws, and a broken tracer does not stop the MDC from being restored.
 */
final class Observation {
  private static final String[] KEYS = {
    "handrail.handler", "handrail.trace_id", "handrail.user_id", "handrail.org_id"
  };

  long startNanos;

  @Nullable Span span;
  @Nullable Context context;
  private @Nullable Scope scope;
  // One bit for each of KEYS that was changed, and the values to put back, if there were any.
  private int changedKeys;
  private @Nullable String @Nullable [] displaced;

  /** Starts a span and makes it current. With no tracer, only {@code parent} is made current. */
  @SuppressWarnings({"MustBeClosedChecker", "ReferenceEquality"}) // Closed by close.
  void openSpan(@Nullable Tracer tracer, String name, @Nullable Context parent) {
    try {
      Context current = Context.current();
      Context next = parent != null ? parent : current;
      context = next;
      if (tracer != null) {
        Span started = tracer.spanBuilder(name).setParent(next).startSpan();
        // A tracer that is off hands back the parent's ids, which are in the context already.
        if (started.isRecording()
            || started.getSpanContext() != Span.fromContext(next).getSpanContext()) {
          span = started;
          next = next.with(started);
          context = next;
        }
      }
      scope = next == current ? null : next.makeCurrent();
    } catch (Throwable e) {
      Sinks.broken(e);
    }
  }

  void openLogScope(String handler, String traceId, RequestContext request) {
    try {
      displace(0, handler);
      displace(1, traceId);
      displace(2, request.loggedUserId);
      displace(3, request.loggedOrgId);
    } catch (Throwable e) {
      Sinks.broken(e);
    }
  }

  private void displace(int key, @Nullable String value) {
    String old = MDC.get(KEYS[key]);
    if (!Objects.equals(old, value)) {
      if (old != null) {
        displaced = displaced != null ? displaced : new String[KEYS.length];
        displaced[key] = old;
      }
      changedKeys |= 1 << key;
      set(key, value);
    }
  }

  private static void set(int key, @Nullable String value) {
    if (value == null) {
      MDC.remove(KEYS[key]);
    } else {
      MDC.put(KEYS[key], value);
    }
  }

  /**
   * Describes the span and ends it, and puts back what was displaced.
   *
   * @param errorType null unless the span is to be marked as an error
   */
  void close(String handler, RequestContext request, Status status, @Nullable String errorType) {
    try {
      for (int key = 0; key < KEYS.length; key++) {
        if ((changedKeys & (1 << key)) != 0) {
          set(key, displaced == null ? null : displaced[key]);
        }
      }
    } catch (Throwable e) {
      Sinks.broken(e);
    }
    Scope current = scope;
    try (current) {
      if (span != null) {
        end(span, handler, request, status, errorType);
      }
    } catch (Throwable e) {
      Sinks.broken(e);
    }
  }

  private static void end(
      Span span,
      String handler,
      RequestContext request,
      Status status,
      @Nullable String errorType) {
    try {
      if (span.isRecording()) {
        SpanAttributes.describe(span, handler, request, status, errorType);
        if (errorType != null) {
          span.setStatus(StatusCode.ERROR);
        }
      }
    } finally {
      span.end();
    }
  }
}
