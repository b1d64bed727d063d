package io.github.handrail;

import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.TraceId;
import io.opentelemetry.context.Context;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Chooses a call's trace id. */
final class TraceIds {
  private TraceIds() {}

  /** For a call that is turned away before it has a span or a frame. */
  static String of(RequestContext request) {
    return of(request, null, Frame.current());
  }

  /**
   * Returns the request's, else the span's, else the enclosing call's, else a random one: even with
   * no tracing, an id ties a result to its log lines.
   *
   * @param trace the context with the call's span, or null to go by the current one
   */
  static String of(RequestContext request, @Nullable Context trace, @Nullable Frame enclosing) {
    if (request.traceId != null) {
      return request.traceId;
    }
    try {
      SpanContext context =
          (trace != null ? Span.fromContext(trace) : Span.current()).getSpanContext();
      if (context.isValid()) {
        return context.getTraceId();
      }
    } catch (Throwable e) {
      Sinks.broken(e);
    }

    if (enclosing != null) {
      return enclosing.traceId;
    }
    ThreadLocalRandom random = ThreadLocalRandom.current();
    return TraceId.fromLongs(random.nextLong(), random.nextLong());
  }
}
