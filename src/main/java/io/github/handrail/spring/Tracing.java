package io.github.handrail.spring;

import brave.propagation.CurrentTraceContext;
import brave.propagation.TraceContext;
import io.github.handrail.HandlerContext;
import io.github.handrail.Interceptor;
import io.github.handrail.Receipt;
import io.github.handrail.Registry;
import io.github.handrail.Result;
import io.micrometer.tracing.Tracer;
import io.micrometer.tracing.otel.bridge.OtelSpan;
import io.micrometer.tracing.otel.bridge.OtelTracer;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.SpanId;
import io.opentelemetry.api.trace.TraceFlags;
import io.opentelemetry.api.trace.TraceId;
import io.opentelemetry.api.trace.TraceState;
import io.opentelemetry.context.Scope;
import java.util.function.Function;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Makes handlers and Micrometer Tracing see each other's spans, under either of its bridges. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnBooleanProperty(name = "handrail.tracing", matchIfMissing = true)
final class Tracing {
  /** Adds what a bridge needs, if the application traces through it. */
  interface Bridge {
    void addTo(Registry.Builder builder);
  }

  /** Keeps a scope open around each handler and hook. It is given the name of their span. */
  private record Scoped(Function<String, Runnable> open) implements Interceptor {
    @Override
    public Result<?> intercept(Invocation invocation) throws Exception {
      Runnable close = open.apply(invocation.handler());
      try {
        return invocation.proceed();
      } finally {
        close.run();
      }
    }

    @Override
    public void aroundHook(Receipt<?, ?> receipt, HandlerContext ctx, Hook hook) throws Exception {
      Runnable close = open.apply(receipt.handler() + ".afterCommit");
      try {
        hook.run();
      } finally {
        close.run();
      }
    }
  }

  /** This bridge remembers the last span that it opened, so it has to be told of the handler's. */
  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(OtelTracer.class)
  static final class OverOpenTelemetry {
    @Bean
    Bridge handrailOpenTelemetryBridge(ObjectProvider<Tracer> tracers) {
      return builder -> {
        if (tracers.getIfUnique() instanceof OtelTracer tracer) {
          builder.interceptor(new Scoped(name -> showCurrentSpanTo(tracer)));
        }
      };
    }

    /** The bridge ignores a span that is current already, so that is hidden first. */
    @SuppressWarnings("MustBeClosedChecker") // By what is returned.
    private static Runnable showCurrentSpanTo(Tracer tracer) {
      var span = new OtelSpan(Span.current());
      Scope hidden = Span.getInvalid().makeCurrent();
      Tracer.SpanInScope shown = tracer.withSpan(span);
      return () -> {
        shown.close();
        hidden.close();
      };
    }
  }

  /** There is no OpenTelemetry tracer here, so the spans are Brave's own. */
  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(CurrentTraceContext.class)
  static final class OverBrave {
    @Bean
    Bridge handrailBraveBridge(ObjectProvider<brave.Tracing> tracings) {
      return builder ->
          tracings.ifUnique(
              tracing ->
                  builder
                      .hookDecorator(tracing.currentTraceContext()::wrap)
                      .interceptor(
                          new Scoped(name -> tracing.tracer().startScopedSpan(name)::finish)));
    }

    /** Shows Brave's current ids in OpenTelemetry's context, where a call finds its trace id. */
    @Bean
    @SuppressWarnings({"MustBeClosedChecker", "ReferenceEquality"}) // Brave closes the scope.
    CurrentTraceContext.ScopeDecorator handrailBraveIds() {
      return (context, scope) -> {
        if (scope == CurrentTraceContext.Scope.NOOP) {
          return scope;
        }
        Scope shown = (context == null ? Span.getInvalid() : spanOf(context)).makeCurrent();
        return () -> {
          shown.close();
          scope.close();
        };
      };
    }

    private static Span spanOf(TraceContext context) {
      return Span.wrap(
          SpanContext.create(
              TraceId.fromLongs(context.traceIdHigh(), context.traceId()),
              SpanId.fromLong(context.spanId()),
              Boolean.TRUE.equals(context.sampled())
                  ? TraceFlags.getSampled()
                  : TraceFlags.getDefault(),
              TraceState.getDefault()));
    }
  }
}
