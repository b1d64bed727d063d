package io.github.handrail.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.CallOptions;
import io.github.handrail.HandlerOptions;
import io.github.handrail.HookOptions;
import io.github.handrail.IdempotencyOptions;
import io.github.handrail.Registry;
import io.github.handrail.Result;
import io.github.handrail.ScopeRequirement;
import io.github.handrail.Status;
import io.github.handrail.support.Signal;
import io.github.handrail.support.TestHandler;
import java.io.IOException;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

@SuppressWarnings("CheckReturnValue") // Some calls are made only for their effects.
class MeterTest extends PipelineFixture {
  @Test
  void theScrapeShowsCallsByOutcome() {
    var handler = addNote().register(registry);

    handler.handle("a", USER);
    handler.handle("b", USER);
    handler.handle("a", USER);

    assertThat(scrape())
        .contains(
            "handrail_handler_invoked_total{handler=\"AddNote\"} 3.0",
            "handrail_handler_succeeded_total{handler=\"AddNote\"} 2.0",
            "handrail_handler_failed_total{handler=\"AddNote\",status=\"CONFLICT\"} 1.0",
            "handrail_handler_duration_seconds_count{handler=\"AddNote\"} 3")
        .noneMatch(line -> line.startsWith("handrail_hook"));
    assertThat(meters.get("handrail.handler.duration").timer().totalTime(TimeUnit.SECONDS))
        .isBetween(1e-9, 600.0);
  }

  @Test
  void aDenialIsInvokedAndFailedWithNoSpanAndNoDuration() {
    var handler =
        addNote()
            .options(HandlerOptions.mutation().withScopes(ScopeRequirement.anyOf("x")))
            .register(registry);

    assertThat(handler.handle("a", USER).traceId()).isNotEmpty();

    assertThat(scrape())
        .contains(
            "handrail_handler_invoked_total{handler=\"AddNote\"} 1.0",
            "handrail_handler_failed_total{handler=\"AddNote\",status=\"FORBIDDEN\"} 1.0",
            "handrail_handler_duration_seconds_count{handler=\"AddNote\"} 0");
    assertThat(spans.getFinishedSpanItems()).isEmpty();
  }

  @Test
  void theScrapeShowsRetriesAndReplays() {
    Registry keyed =
        open(builder().idempotency(IdempotencyOptions.defaults().withCreateTable(true)));
    var attempts = new AtomicInteger();
    var handler =
        TestHandler.<String, String>of(
                "Flaky",
                (text, ctx) -> {
                  if (attempts.incrementAndGet() < 3) {
                    throw new SQLException("deadlock", "40001");
                  }
                  return insert(text, ctx);
                })
            .options(HandlerOptions.mutation().withConflictRetries(5))
            .register(keyed);

    handler.handle("a", USER, CallOptions.defaults().withIdempotencyKey("k"));
    handler.handle("a", USER, CallOptions.defaults().withIdempotencyKey("k"));

    assertThat(scrape())
        .contains(
            "handrail_handler_invoked_total{handler=\"Flaky\"} 2.0",
            "handrail_handler_retried_total{handler=\"Flaky\"} 2.0",
            "handrail_handler_replayed_total{handler=\"Flaky\"} 1.0");
  }

  @Test
  void theScrapeShowsPendingFailedAndDroppedHooks() {
    var started = new Signal();
    var release = new Signal();
    var handler =
        addNote()
            .options(hooks(1, 1).withHooks(HookOptions.defaults().withDropWhenFull(true)))
            .afterCommit(
                (receipt, ctx) -> {
                  started.fire();
                  release.await();
                  throw new IOException();
                })
            .register(registry);

    handler.handle("running", USER);
    started.await();
    handler.handle("waiting", USER);
    handler.handle("dropped", USER);
    assertThat(scrape()).contains("handrail_hook_pending{handler=\"AddNote\"} 2.0");
    release.fire();
    awaitHooks(registry);

    assertThat(notes()).hasSize(3);
    assertThat(scrape())
        .contains(
            "handrail_hook_pending{handler=\"AddNote\"} 0.0",
            "handrail_hook_duration_seconds_count{handler=\"AddNote\"} 2",
            "handrail_hook_failed_total{handler=\"AddNote\"} 2.0",
            "handrail_hook_dropped_total{handler=\"AddNote\"} 1.0");
    assertThat(meters.get("handrail.hook.duration").timer().totalTime(TimeUnit.SECONDS))
        .isBetween(1e-9, 600.0);
  }

  @Test
  void closeRemovesTheGaugeSoThatALaterRegistryCanShowItsOwn() {
    addNote().afterCommit((receipt, ctx) -> {}).register(registry);

    registry.close();

    assertThat(meters.find("handrail.hook.pending").gauge()).isNull();
  }

  @Test
  void aNameThatACallerMadeUpNeverBecomesATag() {
    Result<?> result = registry.dispatchJson("made-up", new byte[] {'{', '}'}, USER);

    assertThat(result.status()).isEqualTo(Status.NOT_FOUND);
    assertThat(result.traceId()).isNotEmpty();
    assertThat(scrape()).isEmpty();
  }

  @Test
  void everyMeterHasADescription() {
    var handler = addNote().register(registry);
    handler.handle("a", USER);
    handler.handle("a", USER);

    assertThat(meters.getMeters())
        .hasSizeGreaterThan(5)
        .allSatisfy(meter -> assertThat(meter.getId().getDescription()).isNotBlank());
  }
}
