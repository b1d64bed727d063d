package io.github.handrail.pipeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.spi.ILoggingEvent;
import io.github.handrail.BaseHandler;
import io.github.handrail.CallOptions;
import io.github.handrail.Cancellation;
import io.github.handrail.HandlerContext;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.support.TestHandler;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.slf4j.MDC;

@SuppressWarnings("CheckReturnValue") // Some calls are made only for their effects.
class LogTest extends PipelineFixture {
  static final class Quiet extends BaseHandler<Void, Map<String, String>> {
    @Override
    protected Result<Map<String, String>> execute(Void none, HandlerContext ctx) {
      return Result.ok(MDC.getCopyOfContextMap());
    }
  }

  private List<Level> levels() {
    return logs.events().stream().map(ILoggingEvent::getLevel).toList();
  }

  @Test
  void aSuccessIsOneDebugLineOnTheHandlersOwnLogger() {
    Result<?> result = registry.register(new Quiet()).handle(null, USER);

    assertThat(logs.events())
        .singleElement()
        .satisfies(
            event -> {
              assertThat(event.getLevel()).isEqualTo(Level.DEBUG);
              assertThat(event.getLoggerName()).isEqualTo(Quiet.class.getName());
              assertThat(event.getFormattedMessage()).startsWith("Quiet succeeded");
              assertThat(event.getMDCPropertyMap())
                  .containsEntry("handrail.trace_id", result.traceId());
            });
  }

  @Test
  void theLogScopeHasFourKeysAndPutsBackWhatItFound() {
    Quiet handler = registry.register(new Quiet());
    Map<String, String> before = Map.of("host", "h", "handrail.user_id", "outer");
    MDC.setContextMap(before);
    RequestContext full =
        RequestContext.builder().userId("u1").org("o1", null, null).traceId("t1").build();

    assertThat(handler.handle(null, full).orElseThrow())
        .isEqualTo(
            Map.of(
                "host",
                "h",
                "handrail.handler",
                "Quiet",
                "handrail.trace_id",
                "t1",
                "handrail.user_id",
                "u1",
                "handrail.org_id",
                "o1"));
    assertThat(handler.handle(null, RequestContext.anonymous()).orElseThrow())
        .containsOnlyKeys("host", "handrail.handler", "handrail.trace_id");
    assertThat(MDC.getCopyOfContextMap()).isEqualTo(before);
  }

  @Test
  void anIdCannotForgeALogLine() {
    RequestContext forged =
        RequestContext.builder().userId("u\nERROR").org("o\r", null, null).traceId("t\n").build();

    assertThat(registry.register(new Quiet()).handle(null, forged).orElseThrow().values())
        .hasSize(4)
        .noneMatch(value -> value.contains("\n") || value.contains("\r"));
  }

  @Test
  void eachKindOfFailureHasItsLevel() {
    var handler =
        TestHandler.<Exception, Void>of(
                "Thrower",
                (thrown, ctx) -> {
                  throw thrown;
                })
            .register(registry);
    Cancellation canceled = Cancellation.create();
    canceled.cancel();

    handler.handle(new SQLException("duplicate", "23505"), USER);
    handler.handle(new IOException(), USER, CallOptions.defaults().withCancellation(canceled));
    handler.handle(new TimeoutException(), USER);
    handler.handle(new IOException(), USER);

    assertThat(levels()).containsExactly(Level.DEBUG, Level.INFO, Level.WARN, Level.ERROR);
    assertThat(logs.at(Level.WARN))
        .singleElement()
        .asString()
        .contains("SERVICE_UNAVAILABLE/DOWNSTREAM_TIMEOUT");
  }

  @Test
  void aFailureThatPassesUpIsLoggedAsAnErrorOnce() {
    var inner = throwing(new IOException()).register(registry);
    TestHandler.<String, String>of(
            "Outer", (text, ctx) -> Result.ok(inner.handle(text, USER).orElseThrow()))
        .register(registry)
        .handle("a", USER);

    assertThat(levels()).containsExactly(Level.ERROR, Level.DEBUG);
  }

  @Test
  void aSlowCallWarnsAndACriticalOneIsAnErrorInstead() {
    var handler = addNote().register(registry);
    CallOptions slow = CallOptions.defaults().withSlowThreshold(Duration.ZERO);

    handler.handle("a", USER, slow);
    handler.handle("b", USER, slow.withCriticalThreshold(Duration.ZERO));

    assertThat(logs.at(Level.WARN))
        .singleElement()
        .asString()
        .contains("AddNote", "slow threshold");
    assertThat(logs.at(Level.ERROR))
        .singleElement()
        .asString()
        .contains("AddNote", "critical threshold");
  }

  @Test
  void theDefaultThresholdsAre100And500Milliseconds() {
    var waits =
        TestHandler.<Long, Boolean>of(
                "Waits",
                (millis, ctx) ->
                    Result.ok(new CountDownLatch(1).await(millis, TimeUnit.MILLISECONDS)))
            .register(open(Registry.builder().dataSource(pool)));

    waits.handle(101L, USER, CallOptions.defaults().withCriticalThreshold(NEVER));
    waits.handle(501L, USER);

    assertThat(logs.at(Level.WARN)).singleElement().asString().endsWith("of 100 ms");
    assertThat(logs.at(Level.ERROR)).singleElement().asString().endsWith("of 500 ms");
  }

  @Test
  void anErrorIsRolledBackRecordedAndRethrown() {
    var error = new OutOfMemoryError();
    var handler =
        TestHandler.<String, String>of(
                "Erring",
                (text, ctx) -> {
                  insert(text, ctx);
                  throw error;
                })
            .mapFailure(failure -> Result.notFound())
            .register(registry);

    assertThatThrownBy(() -> handler.handle("a", USER)).isSameAs(error);

    assertThat(notes()).isEmpty();
    assertThat(levels()).containsExactly(Level.ERROR);
    assertThat(scrape())
        .contains(
            "handrail_handler_failed_total{handler=\"Erring\",status=\"UNHANDLED_EXCEPTION\"} 1.0");
    assertThat(span("Erring").hasEnded()).isTrue();
    assertThat(MDC.get("handrail.handler")).isNull();
  }
}
