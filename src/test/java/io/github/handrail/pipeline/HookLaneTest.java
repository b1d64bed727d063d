package io.github.handrail.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import io.github.handrail.BaseHandler;
import io.github.handrail.CallOptions;
import io.github.handrail.Cancellation;
import io.github.handrail.Handler;
import io.github.handrail.HandlerOptions;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.Status;
import io.github.handrail.support.Signal;
import io.github.handrail.support.TestHandler;
import io.opentelemetry.api.trace.Span;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.slf4j.MDC;

@SuppressWarnings("CheckReturnValue") // Some calls are made only for their effects.
class HookLaneTest extends PipelineFixture {
  private final Signal release = new Signal();
  private final Semaphore started = new Semaphore(0);
  private final Queue<String> finished = new ConcurrentLinkedQueue<>();

  @AfterEach
  void releaseHooks() {
    release.fire();
  }

  /** Its hook blocks for an input that starts with "stuck". */
  private BaseHandler<String, String> sticky(String name, HandlerOptions options, Registry in) {
    return TestHandler.of(name, PipelineFixture::insert)
        .options(options)
        .afterCommit(
            (receipt, ctx) -> {
              if (receipt.input().startsWith("stuck")) {
                started.release();
                release.await();
                finished.add(receipt.input());
              } else {
                finished.add(receipt.input());
                started.release();
              }
            })
        .register(in);
  }

  private void awaitStarted(int hooks) throws InterruptedException {
    assertThat(started.tryAcquire(hooks, Signal.PATIENCE.toSeconds(), TimeUnit.SECONDS)).isTrue();
  }

  @Test
  void blockedHooksHoldUpNoOtherWhileTheLaneHasRoom() throws Exception {
    var handler = sticky("Sticky", HandlerOptions.defaults(), registry);

    for (int i = 0; i < 7; i++) {
      handler.handle("stuck " + i, USER);
    }
    handler.handle("free", USER);
    awaitStarted(8);

    assertThat(finished).containsExactly("free");
  }

  @Test
  void hooksQueuedInOneBurstAllGetAWorker() throws Exception {
    var inner = sticky("Sticky", HandlerOptions.defaults(), registry);
    TestHandler.of(
            "Burst",
            (none, ctx) -> {
              IntStream.range(0, 8).forEach(i -> inner.handle("stuck " + i, USER));
              return Result.ok();
            })
        .register(registry)
        .handle(null, USER);

    awaitStarted(8);
    assertThat(finished).isEmpty();
  }

  @Test
  void aStuckLaneRunsNoMoreThanItsShareAndTakesNothingFromAnother() throws Exception {
    var stuck = sticky("Stuck", HandlerOptions.defaults(), registry);
    for (int i = 0; i < 20; i++) {
      stuck.handle("stuck " + i, USER);
    }
    awaitStarted(8);

    sticky("Other", HandlerOptions.defaults(), registry).handle("free", USER);
    awaitStarted(1);

    assertThat(registry.awaitHooks(Duration.ofMillis(50))).isFalse();
    assertThat(finished).containsExactly("free");
    assertThat(started.availablePermits()).isZero();
  }

  @Test
  void aFullLaneRefusesTheCallBeforeItWritesAndNamesTheOption() throws Exception {
    var handler = sticky("Sticky", hooks(1, 1), registry);
    handler.handle("stuck", USER);
    awaitStarted(1);
    handler.handle("waiting", USER);

    Result.Failure<String> refused = failure(handler.handle("refused", USER));
    release.fire();
    awaitHooks(registry);

    assertThat(refused.status()).isEqualTo(Status.SERVICE_UNAVAILABLE);
    assertThat(refused.code()).isEqualTo("HOOKS_SATURATED");
    assertThat(refused.retryable()).isTrue();
    assertThat(notes()).containsExactlyElementsOf(finished).containsExactly("stuck", "waiting");
    assertThat(logs.at(Level.WARN)).singleElement().asString().contains("withCapacity");
  }

  @Test
  void aCallWaitingForAPlaceStillObeysItsCancellationAndInterrupt() throws Exception {
    var handler = sticky("Sticky", hooks(1, 1), registry);
    handler.handle("stuck", USER);
    awaitStarted(1);
    handler.handle("waiting", USER);
    Cancellation canceled = Cancellation.create();
    canceled.cancel();

    assertThat(
            handler.handle("a", USER, CallOptions.defaults().withCancellation(canceled)).status())
        .isEqualTo(Status.CANCELED);
    Thread.currentThread().interrupt();
    Status status = handler.handle("b", USER).status();

    assertThat(Thread.interrupted()).isTrue();
    assertThat(status).isEqualTo(Status.CANCELED);
  }

  @Test
  void aGrowingBacklogWarnsOnceBeforeAnythingIsRefused() throws Exception {
    var handler = sticky("Sticky", hooks(10, 1), registry);
    handler.handle("stuck", USER);
    awaitStarted(1);

    IntStream.range(0, 5).forEach(i -> handler.handle("half " + i, USER).orElseThrow());
    assertThat(logs.at(Level.WARN)).isEmpty();
    IntStream.range(0, 5).forEach(i -> handler.handle("full " + i, USER).orElseThrow());

    assertThat(logs.at(Level.WARN))
        .singleElement()
        .asString()
        .contains("Sticky", "withConcurrency");
  }

  @Test
  void callsThatDoNotCommitGiveTheirPlacesBack() {
    var inner = sticky("Sticky", hooks(1, 1), registry);
    var undone =
        TestHandler.<String, String>of(
                "Undone",
                (text, ctx) -> inner.handle(text, USER).fold(v -> Result.conflict(), f -> f))
            .register(registry);
    inner.handle("a", USER);
    awaitHooks(registry);

    for (int i = 0; i < 3; i++) {
      assertThat(failure(inner.handle("a", USER)).code()).isEqualTo("UNIQUE_VIOLATION");
      assertThat(failure(undone.handle("b", USER)).code()).isEqualTo("CONFLICT");
    }
    assertThat(finished).containsExactly("a");
  }

  @Test
  void theReceiptDescribesTheCallAndTheHookHasNoDeadlineOrCancellation() {
    Cancellation cancellation = Cancellation.create();
    List<Object> seen = new CopyOnWriteArrayList<>();
    var committedAt = new AtomicReference<Instant>();
    var handler =
        TestHandler.<String, UUID>of("Id", (text, ctx) -> Result.ok(ctx.callId()))
            .afterCommit(
                (receipt, ctx) -> {
                  release.await();
                  committedAt.set(receipt.committedAt());
                  seen.addAll(
                      List.of(
                          receipt.handler(),
                          receipt.input(),
                          receipt.output(),
                          receipt.callId(),
                          ctx.callId()));
                  seen.addAll(
                      List.of(receipt.traceId(), ctx.remaining(), ctx.cancellation().isCanceled()));
                })
            .register(registry);

    Instant before = Instant.now();
    Result<UUID> result =
        handler.handle(
            "a", USER, CallOptions.defaults().withTimeout(NEVER).withCancellation(cancellation));
    Instant after = Instant.now();
    cancellation.cancel();
    release.fire();
    awaitHooks(registry);

    UUID id = result.orElseThrow();
    assertThat(seen)
        .containsExactly("Id", "a", id, id, id, result.traceId(), Optional.empty(), false);
    assertThat(committedAt.get()).isBetween(before, after);
  }

  @Test
  void eachHookGetsItsOwnCallersMdcAndNothingFromAnEarlierOne() {
    var inherited = new InheritableThreadLocal<String>();
    List<String> seen = new CopyOnWriteArrayList<>();
    var handler =
        addNote()
            .options(hooks(10, 1))
            .afterCommit(
                (receipt, ctx) -> {
                  seen.add(
                      Arrays.asList(
                              MDC.get("host"),
                              MDC.get("handrail.user_id"),
                              MDC.get("left"),
                              inherited.get(),
                              Thread.currentThread().isInterrupted())
                          .toString());
                  release.await();
                  MDC.put("left", "behind");
                  Thread.currentThread().interrupt();
                })
            .register(registry);

    inherited.set("first caller");
    MDC.put("host", "h1");
    handler.handle("a", USER);
    MDC.clear();
    handler.handle("b", RequestContext.anonymous());
    release.fire();
    awaitHooks(registry);

    assertThat(seen)
        .containsExactly("[h1, u1, null, null, false]", "[null, null, null, null, false]");
  }

  @Test
  void aHostsThreadIsLeftAsItWasFound() throws Exception {
    ExecutorService host = Executors.newSingleThreadExecutor();
    try {
      host.execute(() -> MDC.put("thread", "own"));
      Registry hosted = open(builder().hookExecutor(host));
      var seen = new AtomicReference<String>();
      addNote()
          .afterCommit(
              (receipt, ctx) -> seen.set(Thread.currentThread().getName() + MDC.get("thread")))
          .register(hosted)
          .handle("a", USER);
      awaitHooks(hosted);

      assertThat(seen).hasValue(host.submit(() -> Thread.currentThread().getName()).get() + "null");
      assertThat(host.submit(MDC::getCopyOfContextMap).get()).isEqualTo(Map.of("thread", "own"));
      assertThat(host.submit(() -> Span.current().getSpanContext().isValid()).get()).isFalse();
      host.submit(hosted::close).get(); // Refused if the thread still counted as inside the hook.
    } finally {
      host.shutdown();
    }
  }

  @Test
  void anExecutorThatRejectsOrRunsInlineCostsNoHookAndNeverBlocksTheCaller() throws Exception {
    Executor rejecting =
        task -> {
          throw new RejectedExecutionException();
        };

    sticky("Rejected", HandlerOptions.defaults(), open(builder().hookExecutor(rejecting)))
        .handle("stuck 1", USER);
    sticky("Inline", HandlerOptions.defaults(), open(builder().hookExecutor(Runnable::run)))
        .handle("stuck 2", USER);
    awaitStarted(2);

    assertThat(finished).isEmpty();
    assertThat(logs.at(Level.WARN))
        .hasSize(2)
        .allMatch(line -> line.contains("hook executor refused"));
  }

  @Test
  void lanesTakeTurnsOnAnExecutorWithOneThread() throws Exception {
    ExecutorService host = Executors.newSingleThreadExecutor();
    Registry hosted = open(Registry.builder().dataSource(pool).hookExecutor(host));
    var endless = new AtomicReference<Handler<Object, Void>>();
    logs.close();
    endless.set(
        TestHandler.of("Endless", (none, ctx) -> Result.ok())
            .afterCommit(
                (receipt, ctx) ->
                    Optional.of(endless.get())
                        .filter(h -> !release.hasFired())
                        .ifPresent(h -> h.handle(null, USER)))
            .register(hosted));

    endless.get().handle(null, USER);
    sticky("Other", HandlerOptions.defaults(), hosted).handle("free", USER);
    awaitStarted(1);
    release.fire();
    awaitHooks(hosted);
    host.shutdown();

    assertThat(finished).containsExactly("free");
  }
}
