package io.github.handrail.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.turbo.TurboFilter;
import ch.qos.logback.core.spi.FilterReply;
import io.github.handrail.HandlerOptions;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.ScopeRequirement;
import io.github.handrail.Status;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.core.instrument.distribution.DistributionStatisticConfig;
import io.micrometer.core.instrument.distribution.pause.PauseDetector;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanBuilder;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.api.trace.TracerProvider;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;
import org.slf4j.Marker;

class BrokenTelemetryTest extends PipelineFixture {
  /** Passes everything to {@code real}, but throws from one method, also on what it returns. */
  private static <T> T breaking(String method, Class<?> type, T real) {
    @SuppressWarnings("unchecked")
    T proxy =
        (T)
            Proxy.newProxyInstance(
                type.getClassLoader(),
                new Class<?>[] {type},
                (self, called, arguments) -> {
                  if (called.getName().equals(method)) {
                    throw new LinkageError("broken");
                  }
                  Object result = called.invoke(real, arguments);
                  Class<?> returned = called.getReturnType();
                  boolean traced =
                      List.of(TracerProvider.class, Tracer.class, SpanBuilder.class, Span.class)
                          .contains(returned);
                  return traced ? breaking(method, returned, result) : result;
                });
    return proxy;
  }

  private void assertResultsStand(Registry broken) {
    var hooks = new AtomicInteger();
    var handler =
        addNote()
            .options(
                HandlerOptions.mutation()
                    .withScopes(ScopeRequirement.anyOf("notes.write"))
                    .withLogInput(true)
                    .withSlowThreshold(Duration.ZERO))
            .afterCommit((receipt, ctx) -> hooks.incrementAndGet())
            .register(broken);

    List<Result<String>> results =
        List.of(
            handler.handle("a", USER),
            handler.handle("a", USER),
            handler.handle("b", RequestContext.anonymous()),
            throwing(new IOException()).register(broken).handle("c", USER));
    broken.close();

    assertThat(results)
        .allMatch(result -> !result.traceId().isEmpty())
        .extracting(Result::status)
        .containsExactly(Status.OK, Status.CONFLICT, Status.FORBIDDEN, Status.UNHANDLED_EXCEPTION);
    assertThat(notes()).containsExactly("a");
    assertThat(hooks).hasValue(1);
    assertThat(MDC.get("handrail.handler")).isNull();
    assertThat(Span.current().getSpanContext().isValid()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "getTracer",
        "startSpan",
        "storeInContext",
        "getSpanContext",
        "isRecording",
        "setAttribute",
        "setStatus",
        "end"
      })
  void aTracerThatThrowsChangesNoResult(String method) {
    assertResultsStand(open(builder().openTelemetry(breaking(method, OpenTelemetry.class, otel))));
  }

  @Test
  void aMeterThatThrowsChangesNoResult() {
    var broken =
        new SimpleMeterRegistry() {
          @Override
          protected Counter newCounter(Meter.Id id) {
            return breaking("increment", Counter.class, super.newCounter(id));
          }

          @Override
          protected Timer newTimer(
              Meter.Id id, DistributionStatisticConfig config, PauseDetector detector) {
            return breaking("record", Timer.class, super.newTimer(id, config, detector));
          }
        };

    assertResultsStand(open(builder().meterRegistry(broken)));
  }

  @Test
  void aMeterThatCannotBeRegisteredChangesNoResult() {
    meters
        .config()
        .meterFilter(
            new MeterFilter() {
              @Override
              public Meter.Id map(Meter.Id id) {
                throw new IllegalArgumentException("broken");
              }
            });

    assertResultsStand(registry);
  }

  @Test
  void aLoggerThatThrowsChangesNoResult() {
    var context = (LoggerContext) LoggerFactory.getILoggerFactory();
    var filter =
        new TurboFilter() {
          @Override
          public FilterReply decide(
              Marker marker,
              ch.qos.logback.classic.Logger logger,
              Level level,
              String format,
              Object[] values,
              Throwable e) {
            if (logger.getName().startsWith("io.github.handrail")) {
              throw new IllegalStateException("broken");
            }
            return FilterReply.NEUTRAL;
          }
        };
    filter.start();
    context.addTurboFilter(filter);
    try {
      assertResultsStand(registry);
    } finally {
      context.resetTurboFilterList();
    }
  }
}
