package io.github.handrail.spring;

import static io.github.handrail.spring.Application.REQUEST;
import static org.assertj.core.api.Assertions.assertThat;

import brave.handler.MutableSpan;
import brave.handler.SpanHandler;
import brave.propagation.CurrentTraceContext;
import brave.propagation.TraceContext;
import io.github.handrail.BaseHandler;
import io.github.handrail.Registry;
import io.github.handrail.Result;
import io.github.handrail.support.Signal;
import io.github.handrail.support.TestHandler;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.tracing.Tracer;
import io.micrometer.tracing.brave.bridge.BraveCurrentTraceContext;
import io.micrometer.tracing.brave.bridge.BraveTracer;
import io.micrometer.tracing.handler.DefaultTracingObservationHandler;
import io.micrometer.tracing.otel.bridge.OtelCurrentTraceContext;
import io.micrometer.tracing.otel.bridge.OtelTracer;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.support.GenericApplicationContext;

/** Under either bridge, a handler stands between the request's observation and its own. */
class TracingTest {
  private record Finished(String name, String id, String parent, String trace) {}

  private final List<Finished> spans = new CopyOnWriteArrayList<>();
  private final ObservationRegistry observations = ObservationRegistry.create();
  private final BaseHandler<Void, Void> handler =
      TestHandler.<Void, Void>of("order", (none, ctx) -> observe("charge", Result::ok))
          .afterCommit((receipt, ctx) -> observe("mail", Result::ok))
          .build();
  private final ApplicationContextRunner app =
      Application.runner().withBean(BaseHandler.class, () -> handler);

  private <T> T observe(String name, Supplier<T> work) {
    return Observation.createNotStarted(name, observations).observe(work);
  }

  private Finished span(String name) {
    return spans.stream().filter(span -> span.name.equals(name)).findFirst().orElseThrow();
  }

  private Result<Void> request(ApplicationContext context, Tracer tracer) {
    observations
        .observationConfig()
        .observationHandler(new DefaultTracingObservationHandler(tracer));
    Result<Void> result = observe("request", () -> handler.handle(null, REQUEST));
    assertThat(context.getBean(Registry.class).awaitHooks(Signal.PATIENCE)).isTrue();
    return result;
  }

  private void assertOneTrace(Result<Void> result) {
    assertThat(span("order").parent).isEqualTo(span("request").id);
    assertThat(span("charge").parent).isEqualTo(span("order").id);
    assertThat(span("mail").parent).isEqualTo(span("order.afterCommit").id);
    assertThat(spans).map(Finished::trace).containsOnly(result.traceId());
    assertThat(Span.current().getSpanContext().isValid()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void joinsOpenTelemetryUnlessSwitchedOff(boolean on) {
    var exporter = InMemorySpanExporter.create();
    var provider =
        SdkTracerProvider.builder().addSpanProcessor(SimpleSpanProcessor.create(exporter));
    var sdk = OpenTelemetrySdk.builder().setTracerProvider(provider.build()).build();
    var tracer = new OtelTracer(sdk.getTracer("app"), new OtelCurrentTraceContext(), event -> {});

    app.withBean(OpenTelemetry.class, () -> sdk)
        .withBean(Tracer.class, () -> tracer)
        .withPropertyValues("handrail.tracing=" + on)
        .run(
            context -> {
              Result<Void> result = request(context, tracer);
              for (SpanData span : exporter.getFinishedSpanItems()) {
                spans.add(
                    new Finished(
                        span.getName(),
                        span.getSpanId(),
                        span.getParentSpanId(),
                        span.getTraceId()));
              }

              if (on) {
                assertOneTrace(result);
              } else {
                assertThat(span("charge").parent).isEqualTo(span("request").id);
              }
            });
  }

  /** Builds Brave as Boot does. */
  private brave.Tracing brave(ApplicationContext context) {
    var current = brave.propagation.ThreadLocalCurrentTraceContext.newBuilder();
    context
        .getBeanProvider(CurrentTraceContext.ScopeDecorator.class)
        .forEach(current::addScopeDecorator);
    return brave.Tracing.newBuilder()
        .traceId128Bit(true)
        .currentTraceContext(current.build())
        .addSpanHandler(
            new SpanHandler() {
              @Override
              public boolean end(TraceContext ids, MutableSpan span, Cause cause) {
                return spans.add(
                    new Finished(span.name(), span.id(), span.parentId(), span.traceId()));
              }
            })
        .build();
  }

  @Test
  void joinsBrave() {
    app.withInitializer(
            context ->
                ((GenericApplicationContext) context)
                    .registerBean(brave.Tracing.class, () -> brave(context)))
        .run(
            context -> {
              var tracing = context.getBean(brave.Tracing.class);
              var tracer =
                  new BraveTracer(
                      tracing.tracer(),
                      new BraveCurrentTraceContext(tracing.currentTraceContext()));

              assertOneTrace(request(context, tracer));
            });
  }
}
