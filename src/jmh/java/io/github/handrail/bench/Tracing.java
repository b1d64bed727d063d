package io.github.handrail.bench;

import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.opentelemetry.context.Context;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.trace.ReadWriteSpan;
import io.opentelemetry.sdk.trace.ReadableSpan;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.SpanProcessor;
import java.util.function.Consumer;

/** Records every span with the real SDK, and hands it to a consumer in place of an exporter. */
record Tracing(Consumer<ReadableSpan> ended) implements SpanProcessor {
  /** Returns the rig with this tracing and Prometheus meters. */
  Rig applyTo(Rig rig) {
    var provider = SdkTracerProvider.builder().addSpanProcessor(this).build();
    return rig.withTelemetry(
        new PrometheusMeterRegistry(PrometheusConfig.DEFAULT),
        OpenTelemetrySdk.builder().setTracerProvider(provider).build());
  }

  @Override
  public boolean isStartRequired() {
    return false;
  }

  @Override
  public void onStart(Context parent, ReadWriteSpan span) {}

  @Override
  public boolean isEndRequired() {
    return true;
  }

  @Override
  public void onEnd(ReadableSpan span) {
    ended.accept(span);
  }
}
