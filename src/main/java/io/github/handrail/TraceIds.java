package io.github.handrail;

import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.TraceId;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Chooses a call's trace id. */
final class TraceIds {
  private TraceIds() {}

  /**
   * Returns the request's, else the span's, else the enclosing call's, else a random one: even with
   * no tracing, an id ties a result to its log lines.
   *
   * @param span the call's own span, or null to go by the current one
   */
  static String of(RequestContext request, @Nullable Span span) {
    if (request.traceId != null) {
      return request.traceId;
    }
    try {
      SpanContext context = (span != null ? span : Span.current()).getSpanContext();
      if (context.isValid()) {
        return context.getTraceId();
      }
    } catch (Throwable e) {
      Sinks.broken(e);
    }
    Frame enclosing = Frame.current();
    if (enclosing != null) {
      return enclosing.traceId;
    }
    ThreadLocalRandom random = ThreadLocalRandom.current();
    return TraceId.fromLongs(random.nextLong(), random.nextLong());
  }
}
