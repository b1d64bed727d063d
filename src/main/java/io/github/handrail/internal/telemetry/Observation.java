package io.github.handrail.internal.telemetry;

import static java.util.Objects.requireNonNull;

import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.Scope;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

/**
 * The span and the log scope of one call or hook, and what they displaced on the thread. A span
 * says who called and how it ended, but never holds an input, an output or an exception's text.
 */
public final class Observation {
  private static final AttributeKey<String> HANDLER =
      AttributeKey.stringKey("handrail.handler.name");
  private static final AttributeKey<String> STATUS = AttributeKey.stringKey("handrail.status");
  private static final AttributeKey<String> ERROR_TYPE = AttributeKey.stringKey("error.type");
  private static final String[] MDC_KEYS = {
    "handrail.handler", "handrail.trace_id", "handrail.user_id", "handrail.org_id"
  };

  private final String handler;
  private final Caller caller;
  long startNanos;
  long endNanos;
  private String traceId = "";
  private @Nullable Span span;
  private @Nullable Context context;
  private @Nullable Scope scope;

  // One bit for each of MDC_KEYS that was changed, and the values to put back, if there were any.
  private int changedKeys;
  private @Nullable String @Nullable [] displaced;

  Observation(String handler, Caller caller) {
    this.handler = handler;
    this.caller = caller;
  }

  public String traceId() {
    return traceId;
  }

  public long endNanos() {
    return endNanos;
  }

  /** What a hook takes with it from its caller's thread. */
  public record Carried(@Nullable Context trace, @Nullable Map<String, String> mdc) {}

  /** Call it once the observation is closed, so that the MDC is the caller's own. */
  public Carried carry() {
    // An ended span holds its attributes and events, and a waiting hook needs only its ids.
    Context trace = span == null ? context : Quietly.get(this::contextWithIdsOnly);
    return new Carried(trace != null ? trace : context, Quietly.get(MDC::getCopyOfContextMap));
  }

  private Context contextWithIdsOnly() {
    return requireNonNull(context).with(Span.wrap(requireNonNull(span).getSpanContext()));
  }

  /**
   * Starts a span and makes it current. With no tracer, only the parent is made current.
   *
   * @param parent null for the thread's current context
   */
  @SuppressWarnings({"MustBeClosedChecker", "ReferenceEquality"}) // Closed by close.
  void openSpan(@Nullable Tracer tracer, String name, @Nullable Context parent) {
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
  }

  String chooseTraceId(@Nullable String enclosing) {
    return caller.traceId(context, enclosing);
  }

  void openLogScope(String traceId) {
    this.traceId = traceId;
    Quietly.run(
        () -> {
          displace(0, handler);
          displace(1, traceId);
          displace(2, caller.loggedUserId);
          displace(3, caller.loggedOrgId);
        });
  }

  private void displace(int key, @Nullable String value) {
    String old = MDC.get(MDC_KEYS[key]);
    if (!Objects.equals(old, value)) {
      if (old != null) {
        displaced = displaced != null ? displaced : new String[MDC_KEYS.length];
        displaced[key] = old;
      }
      changedKeys |= 1 << key;
      set(key, value);
    }
  }

  private static void set(int key, @Nullable String value) {
    if (value == null) {
      MDC.remove(MDC_KEYS[key]);
    } else {
      MDC.put(MDC_KEYS[key], value);
    }
  }

  /**
   * Ends the span, and puts back what was displaced. Each step runs even if the last one threw.
   *
   * @param errorType null unless the span is to be marked as an error
   */
  void close(String status, @Nullable String errorType) {
    leaveThread();
    Span open = span;
    if (open != null) {
      Quietly.run(() -> describe(open, status, errorType));
      Quietly.run(open::end);
    }
  }

  /** Puts back the thread's MDC and trace context. Doing so again does nothing. */
  public void leaveThread() {
    try {
      restore(); // Not as a lambda, which a full heap might not have room for.
    } catch (Throwable e) {
      Quietly.warn(e);
    }
  }

  private void restore() {
    try {
      restoreMdc();
    } finally {
      Scope open = scope;
      scope = null;
      changedKeys = 0;
      if (open != null) {
        open.close();
      }
    }
  }

  private void restoreMdc() {
    for (int key = 0; key < MDC_KEYS.length; key++) {
      if ((changedKeys & (1 << key)) != 0) {
        set(key, displaced == null ? null : displaced[key]);
      }
    }
  }

  private void describe(Span open, String status, @Nullable String errorType) {
    if (open.isRecording()) {
      open.setAttribute(HANDLER, handler);
      open.setAttribute(STATUS, status);
      caller.describe(open);
      if (errorType != null) {
        open.setAttribute(ERROR_TYPE, errorType);
        open.setStatus(StatusCode.ERROR);
      }
    }
  }
}
