package io.github.handrail.example;

import io.github.handrail.Registry;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import java.io.PrintStream;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.TimeUnit;

/** Collects the demo's spans and meters in memory, and prints them. */
final class DemoTelemetry {
  private static final String METER_ROW = "  %-18s %9s %9s %9s %9s %9s%n";

  private final SimpleMeterRegistry meters = new SimpleMeterRegistry();
  private final InMemorySpanExporter spans = InMemorySpanExporter.create();
  private final SdkTracerProvider tracing =
      SdkTracerProvider.builder().addSpanProcessor(SimpleSpanProcessor.create(spans)).build();
  private final PrintStream out;

  DemoTelemetry(PrintStream out) {
    this.out = out;
  }

  Registry.Builder registry() {
    return Registry.builder()
        .meterRegistry(meters)
        .openTelemetry(OpenTelemetrySdk.builder().setTracerProvider(tracing).build());
  }

  void printTrace(String traceId) {
    spans.getFinishedSpanItems().stream()
        .filter(span -> span.getTraceId().equals(traceId) && !span.getParentSpanContext().isValid())
        .forEach(span -> printTree(span, "  "));
  }

  private void printTree(SpanData span, String indent) {
    out.printf(
        Locale.ROOT,
        "%-38s %7.1f ms  %-4s %s%n",
        indent + span.getName(),
        (span.getEndEpochNanos() - span.getStartEpochNanos()) / 1e6,
        attribute(span, "handrail.status"),
        attribute(span, "user.id"));
    spans.getFinishedSpanItems().stream()
        .filter(child -> child.getParentSpanId().equals(span.getSpanId()))
        .forEach(child -> printTree(child, indent + "  "));
  }

  private static String attribute(SpanData span, String key) {
    return Objects.toString(span.getAttributes().get(AttributeKey.stringKey(key)), "");
  }

  void printMeters(String... handlers) {
    out.printf(METER_ROW, "handler", "invoked", "succeeded", "failed", "mean ms", "hooks");
    for (String handler : handlers) {
      Timer duration = meters.get("handrail.handler.duration").tag("handler", handler).timer();
      Timer hooks = meters.find("handrail.hook.duration").tag("handler", handler).timer();
      out.printf(
          METER_ROW,
          handler,
          count("invoked", handler),
          count("succeeded", handler),
          count("failed", handler),
          String.format(Locale.ROOT, "%.1f", duration.mean(TimeUnit.MILLISECONDS)),
          hooks == null ? "-" : hooks.count());
    }
  }

  private long count(String meter, String handler) {
    var counters = meters.find("handrail.handler." + meter).tag("handler", handler).counters();
    return Math.round(counters.stream().mapToDouble(Counter::count).sum());
  }
}
