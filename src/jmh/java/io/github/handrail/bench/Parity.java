package io.github.handrail.bench;

import io.github.handrail.support.Jvm;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.sdk.trace.ReadableSpan;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.slf4j.MDC;

/** Fails unless one call of each contender leaves the same traces as one of Handrail. */
public final class Parity {
  private static final String CURRENT_TRACE = "the current span's";

  private Parity() {}

  static void check() throws Exception {
    Map<String, Object> expected = watch(Contender.HANDRAIL);
    for (String contender : Contender.ALL) {
      if (!contender.equals(Contender.ANNOTATED_SPRING)) {
        Verify.equal("The observable work of " + contender, expected, watch(contender));
      }
    }
    // Micrometer's bridge changes OpenTelemetry's context storage for the whole JVM.
    Jvm.Exit annotated = Jvm.run(List.of(), Parity.class);
    Verify.equal(annotated.output() + "exit code", 0, annotated.code());
  }

  /** Checks annotated Spring, whose telemetry has Micrometer's names and content. */
  public static void main(String[] args) throws Exception {
    Map<String, Object> seen = watch(Contender.ANNOTATED_SPRING);
    Verify.equal("a child span", true, seen.containsKey("child span"));
    Verify.equal("commits before the hook", 1L, seen.get("commits before the hook"));
    Verify.equal("hook on the caller's thread", false, seen.get("hook on the caller's thread"));
    for (String mdc : List.of("MDC in the call", "MDC in the hook")) {
      Verify.equal(mdc, CURRENT_TRACE, ((Map<?, ?>) seen.get(mdc)).get("traceId"));
    }
  }

  private static Map<String, Object> watch(String name) throws Exception {
    Map<String, Object> seen = new ConcurrentSkipListMap<>();
    List<ReadableSpan> spans = new CopyOnWriteArrayList<>();
    Thread caller = Thread.currentThread();
    StubDatabase database = StubDatabase.create();
    Rig.Work work =
        (connection, input) -> {
          seen.put("in a transaction", !connection.getAutoCommit());
          seen.put("MDC in the call", mdc());
          return input;
        };
    Rig hooked =
        new Rig(database, work)
            .withHook(
                input -> {
                  seen.put("hook on the caller's thread", Thread.currentThread() == caller);
                  seen.put("commits before the hook", database.commits());
                  seen.put("MDC in the hook", mdc());
                });
    Rig rig = new Tracing(spans::add).applyTo(hooked);
    MDC.setContextMap(Map.of("host.key", "kept", "handrail.handler", "Outer"));
    try (Contender contender = Contender.create(name, rig)) {
      seen.put("output", contender.call(Rig.INPUT));
      seen.put("MDC afterwards", mdc());
      Verify.reaches("spans", 2, spans::size);
      Verify.metered(rig, 1);
      for (String counter : List.of("handrail.handler.invoked", "handrail.handler.succeeded")) {
        seen.put(counter, Verify.count(rig.meters(), counter));
      }
    } finally {
      MDC.clear();
    }
    for (ReadableSpan span : spans) {
      String role = span.getParentSpanContext().isValid() ? "child span" : "span";
      seen.put(role, List.of(span.getName(), span.getAttributes().asMap()));
    }
    return seen;
  }

  private static Map<String, String> mdc() {
    Map<String, String> mdc = new TreeMap<>(MDC.getCopyOfContextMap());
    String traceId = Span.current().getSpanContext().getTraceId();
    mdc.replaceAll((key, value) -> value.equals(traceId) ? CURRENT_TRACE : value);
    return mdc;
  }
}
