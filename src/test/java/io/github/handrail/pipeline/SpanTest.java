package io.github.handrail.pipeline;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.support.TestHandler;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.context.Scope;
import io.opentelemetry.sdk.trace.data.SpanData;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

@SuppressWarnings("CheckReturnValue") // Some calls are made only for their effects.
class SpanTest extends PipelineFixture {
  private static Map<String, Object> attributes(SpanData span) {
    Map<String, Object> named = new HashMap<>();
    span.getAttributes().forEach((key, value) -> named.put(key.getKey(), value));
    return named;
  }

  @Test
  void namesTheHandlerTheStatusAndEveryoneInvolved() {
    RequestContext request =
        RequestContext.builder()
            .userId("u1")
            .org("o1", "customer", "admin")
            .impersonation("support", "u2", new RequestContext.Org("o2", "vendor", "agent"))
            .build();

    addNote().register(registry).handle("a", request);

    assertThat(attributes(span("AddNote")))
        .containsOnly(
            entry("handrail.handler.name", "AddNote"),
            entry("handrail.status", "OK"),
            entry("user.id", "u1"),
            entry("handrail.org.id", "o1"),
            entry("handrail.org.type", "customer"),
            entry("handrail.org.role", "admin"),
            entry("handrail.impersonating", true),
            entry("handrail.impersonation.kind", "support"),
            entry("handrail.impersonator.id", "u2"),
            entry("handrail.impersonator.org.id", "o2"),
            entry("handrail.impersonator.org.type", "vendor"),
            entry("handrail.impersonator.org.role", "agent"));
    assertThat(span("AddNote").getStatus().getStatusCode()).isEqualTo(StatusCode.UNSET);
    assertThat(span("AddNote").getInstrumentationScopeInfo().getName())
        .isEqualTo("io.github.handrail");
  }

  @Test
  void onlyAServerErrorMarksTheSpan() {
    throwing(new TimeoutException()).register(registry).handle("a", RequestContext.anonymous());
    TestHandler.of("Missing", (none, ctx) -> Result.notFound())
        .register(registry)
        .handle(null, RequestContext.anonymous());

    assertThat(span("Throwing").getStatus().getStatusCode()).isEqualTo(StatusCode.ERROR);
    assertThat(attributes(span("Throwing")))
        .containsEntry("error.type", "DOWNSTREAM_TIMEOUT")
        .containsEntry("handrail.status", "SERVICE_UNAVAILABLE");
    assertThat(span("Missing").getStatus().getStatusCode()).isEqualTo(StatusCode.UNSET);
    assertThat(attributes(span("Missing")))
        .containsOnlyKeys("handrail.handler.name", "handrail.status");
  }

  @Test
  @SuppressWarnings("try")
  void nestedCallsAndHooksAreChildrenAndTheCallersSpanIsRestored() {
    var inHook = new AtomicReference<String>();
    var inner =
        addNote()
            .afterCommit((receipt, ctx) -> inHook.set(Span.current().getSpanContext().getSpanId()))
            .register(registry);
    var outer =
        TestHandler.<String, String>of("Outer", (text, ctx) -> inner.handle(text, USER))
            .register(registry);
    Span server = otel.getTracer("test").spanBuilder("server").startSpan();

    try (Scope scope = server.makeCurrent()) {
      assertThat(outer.handle("a", USER).traceId()).isEqualTo(server.getSpanContext().getTraceId());
      assertThat(Span.current()).isSameAs(server);
    }
    awaitHooks(registry);

    assertThat(span("Outer").getParentSpanId()).isEqualTo(server.getSpanContext().getSpanId());
    assertThat(span("AddNote").getParentSpanId()).isEqualTo(span("Outer").getSpanId());
    assertThat(span("AddNote.afterCommit").getParentSpanId())
        .isEqualTo(span("AddNote").getSpanId());
    assertThat(inHook).hasValue(span("AddNote.afterCommit").getSpanId());
  }

  @Test
  void aThrowingHookMarksItsOwnSpanAlone() {
    addNote()
        .afterCommit(
            (receipt, ctx) -> {
              throw new IOException();
            })
        .register(registry)
        .handle("a", USER);
    awaitHooks(registry);

    assertThat(attributes(span("AddNote.afterCommit")))
        .containsEntry("error.type", "java.io.IOException");
    assertThat(span("AddNote").getStatus().getStatusCode()).isEqualTo(StatusCode.UNSET);
  }

  @Test
  void aResultHasItsOwnTraceIdElseTheRequestsElseTheSpans() {
    var handler =
        TestHandler.<Result<Void>, Void>of("Echo", (result, ctx) -> result).register(registry);
    RequestContext traced = RequestContext.builder().traceId("request").build();

    assertThat(handler.handle(Result.ok(), USER).traceId()).isEqualTo(span("Echo").getTraceId());
    for (Result<Void> result : List.of(Result.ok(), Result.<Void>notFound())) {
      assertThat(handler.handle(result, traced).traceId()).isEqualTo("request");
      assertThat(handler.handle(result.withTraceId("own"), traced).traceId()).isEqualTo("own");
    }
  }

  @Test
  void withoutTracingOneRandomIdTiesACallToItsNestedCallsAndHook() {
    Registry untraced = open(Registry.builder().dataSource(pool));
    Set<String> seen = ConcurrentHashMap.newKeySet();
    var reader = TestHandler.of("Reader", (none, ctx) -> Result.ok()).register(untraced);
    var outer =
        TestHandler.<Void, Boolean>of(
                "Outer", (none, ctx) -> Result.ok(seen.add(reader.handle(null, USER).traceId())))
            .afterCommit(
                (receipt, ctx) ->
                    seen.addAll(List.of(receipt.traceId(), reader.handle(null, USER).traceId())))
            .register(untraced);

    String traceId = outer.handle(null, USER).traceId();
    awaitHooks(untraced);

    assertThat(traceId).matches("[0-9a-f]{32}").isNotEqualTo(reader.handle(null, USER).traceId());
    assertThat(seen).containsExactly(traceId);
  }
}
