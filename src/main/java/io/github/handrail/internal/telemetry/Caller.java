package io.github.handrail.internal.telemetry;

import io.github.handrail.internal.value.Text;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.TraceId;
import io.opentelemetry.context.Context;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Who is calling, as spans and logs show it. */
public final class Caller {
  private static final List<AttributeKey<String>> ATTRIBUTES =
      Stream.of(
              "user.id",
              "handrail.org.id",
              "handrail.org.type",
              "handrail.org.role",
              "handrail.impersonation.kind",
              "handrail.impersonator.id",
              "handrail.impersonator.org.id",
              "handrail.impersonator.org.type",
              "handrail.impersonator.org.role")
          .map(AttributeKey::stringKey)
          .toList();
  private static final int USER = 0;
  private static final int ORG = 1;
  private static final int IMPERSONATOR = 5;
  private static final AttributeKey<Boolean> IMPERSONATING =
      AttributeKey.booleanKey("handrail.impersonating");

  final @Nullable String traceId;
  // Escaped once here, so that an id cannot forge a log line.
  final @Nullable String loggedUserId;
  final @Nullable String loggedOrgId;
  private final @Nullable String[] values;

  /** Takes the host's own trace id, and a value or null for each of the span's attributes. */
  public Caller(@Nullable String traceId, @Nullable String... values) {
    this.traceId = traceId;
    this.values = values;
    loggedUserId = printable(values[USER]);
    loggedOrgId = printable(values[ORG]);
  }

  private static @Nullable String printable(@Nullable String id) {
    return id == null ? null : Text.printable(id);
  }

  void describe(Span span) {
    for (int i = 0; i < values.length; i++) {
      String value = values[i];
      if (value != null) {
        span.setAttribute(ATTRIBUTES.get(i), value);
      }
    }
    if (values[IMPERSONATOR] != null) {
      span.setAttribute(IMPERSONATING, true);
    }
  }

  /**
   * Returns the host's trace id, else the span's, else the enclosing call's, else a random one:
   * even with no tracing, an id ties a result to its log lines.
   *
   * @param trace the context with the call's span, or null to go by the current one
   */
  public String traceId(@Nullable Context trace, @Nullable String enclosing) {
    if (traceId != null) {
      return traceId;
    }
    SpanContext span =
        Quietly.get(
            () -> (trace != null ? Span.fromContext(trace) : Span.current()).getSpanContext());
    if (span != null && span.isValid()) {
      return span.getTraceId();
    }
    ThreadLocalRandom random = ThreadLocalRandom.current();
    return enclosing != null ? enclosing : TraceId.fromLongs(random.nextLong(), random.nextLong());
  }
}
