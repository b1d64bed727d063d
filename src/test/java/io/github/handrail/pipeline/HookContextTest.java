package io.github.handrail.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import io.github.handrail.Registry;
import io.github.handrail.Result;
import io.github.handrail.support.Signal;
import io.github.handrail.support.Sql;
import io.github.handrail.support.TestHandler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/** Whose thread-locals a hook sees. */
@SuppressWarnings("CheckReturnValue") // Some calls are made only for their effects.
class HookContextTest extends PipelineFixture {
  private static final ThreadLocal<String> TENANT = new ThreadLocal<>();
  private static final ThreadLocal<String> INHERITED = new InheritableThreadLocal<>();

  private final Signal release = new Signal();
  private final Queue<String> seen = new ConcurrentLinkedQueue<>();
  private final List<Runnable> shutdowns = new ArrayList<>();

  @AfterEach
  void tidy() {
    release.fire();
    shutdowns.forEach(Runnable::run);
    TENANT.remove();
    INHERITED.remove();
  }

  private static Runnable withTenant(Runnable hook) {
    String tenant = TENANT.get();
    return () -> {
      TENANT.set(tenant);
      try {
        hook.run();
      } finally {
        TENANT.remove();
      }
    };
  }

  private ThreadPoolTaskExecutor decoratedPool(int threads) {
    var executor = new ThreadPoolTaskExecutor();
    executor.setCorePoolSize(threads);
    executor.setTaskDecorator(HookContextTest::withTenant);
    executor.initialize();
    shutdowns.add(executor::shutdown);
    return executor;
  }

  /**
   * Makes calls from four tenants while the lane is stuck at a concurrency of two, half of them
   * with three hooks. Each hook notes whether it saw its own tenant, none or another.
   */
  private void burst(Registry.Builder builder, ThreadLocal<String> local) throws Exception {
    Registry hosted = open(builder);
    var running = new AtomicInteger();
    var mostRunning = new AtomicInteger();
    var one =
        TestHandler.<String, Void>of("One", (tenant, ctx) -> Result.ok())
            .options(hooks(1000, 2))
            .afterCommit(
                (receipt, ctx) -> {
                  mostRunning.accumulateAndGet(running.incrementAndGet(), Math::max);
                  release.await();
                  String tenant = local.get();
                  seen.add(receipt.input().equals(tenant) ? "own" : String.valueOf(tenant));
                  running.decrementAndGet();
                })
            .register(hosted);
    var three =
        TestHandler.<String, Void>of(
                "Three",
                (tenant, ctx) -> {
                  IntStream.range(0, 3).forEach(i -> one.handle(tenant, USER).orElseThrow());
                  return Result.ok();
                })
            .register(hosted);
    for (int i = 0; i < 100; i++) {
      String tenant = "tenant " + i % 4;
      local.set(tenant);
      (i < 50 ? one : three).handle(tenant, USER).orElseThrow();
    }
    local.set("nobody");
    // Long enough for every waiting hook to have given up its thread several times.
    assertThat(hosted.awaitHooks(Duration.ofMillis(100))).isFalse();
    release.fire();
    awaitHooks(hosted);
    assertThat(mostRunning.get()).isBetween(1, 2);
    assertThat(seen).hasSize(200);
  }

  @Test
  void aDecoratedPoolGivesEachHookItsOwnCallersContext() throws Exception {
    burst(builder().hookExecutor(decoratedPool(4)), TENANT);

    assertThat(seen).containsOnly("own");
  }

  @Test
  void aThreadForEachTaskInheritsFromTheHooksOwnCaller() throws Exception {
    burst(builder().hookExecutor(new SimpleAsyncTaskExecutor()), INHERITED);

    assertThat(seen).containsOnly("own");
  }

  @Test
  @EnabledForJreRange(min = JRE.JAVA_21)
  void aVirtualThreadInheritsFromTheHooksOwnCaller() throws Exception {
    var virtual = Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    burst(builder().hookExecutor((Executor) virtual), INHERITED);

    assertThat(seen).containsOnly("own");
  }

  @ParameterizedTest
  @ValueSource(strings = {"fixed", "single", "scheduled", "fork-join"})
  void aPlainPoolsThreadsInheritFromNoCaller(String kind) throws Exception {
    ExecutorService plain =
        switch (kind) {
          case "fixed" -> Executors.newFixedThreadPool(4);
          case "single" -> Executors.newSingleThreadExecutor();
          case "scheduled" -> Executors.newScheduledThreadPool(4);
          default -> new ForkJoinPool(4);
        };
    shutdowns.add(plain::shutdown);
    burst(builder().hookExecutor(plain), INHERITED);

    assertThat(seen).containsOnly("null");
  }

  @Test
  void aHookDecoratorCarriesContextToTheRegistrysOwnThreads() throws Exception {
    burst(builder().hookDecorator(HookContextTest::withTenant), TENANT);

    assertThat(seen).containsOnly("own");
  }

  @Test
  void aStuckHandlerLeavesASharedExecutorToOtherWork() throws Exception {
    ThreadPoolTaskExecutor shared = decoratedPool(3);
    Registry hosted = open(builder().hookExecutor(shared));
    var stuck =
        TestHandler.of("Stuck", (none, ctx) -> Result.ok())
            .options(hooks(1000, 2))
            .afterCommit((receipt, ctx) -> release.await())
            .register(hosted);
    IntStream.range(0, 200).forEach(i -> stuck.handle(null, USER).orElseThrow());

    var other = new CompletableFuture<String>();
    TENANT.set("other");
    addNote()
        .afterCommit((receipt, ctx) -> other.complete(TENANT.get()))
        .register(hosted)
        .handle("a", USER);

    assertThat(other.get(30, TimeUnit.SECONDS)).isEqualTo("other");
    assertThat(shared.submit(TENANT::get).get(30, TimeUnit.SECONDS)).isEqualTo("other");
    release.fire();
    awaitHooks(hosted);
  }

  @Test
  void closeCountsTheHooksThatWaitInAnExecutor() {
    Registry hosted = open(builder().hookExecutor(task -> {}).shutdownGrace(Duration.ZERO));
    addNote().afterCommit((receipt, ctx) -> seen.add("ran")).register(hosted).handle("a", USER);

    hosted.close();

    assertThat(scrape()).contains("handrail_hook_dropped_total{handler=\"AddNote\"} 1.0");
  }

  @Test
  void decoratorsNestInTheOrderInWhichTheyWereAdded() {
    Registry.Builder builder = builder();
    for (String name : List.of("outer", "inner")) {
      builder.hookDecorator(
          hook ->
              () -> {
                seen.add(name);
                hook.run();
              });
    }
    Registry decorated = open(builder);
    addNote().afterCommit((receipt, ctx) -> seen.add("hook")).register(decorated).handle("a", USER);
    awaitHooks(decorated);

    assertThat(seen).containsExactly("outer", "inner", "hook");
  }

  @ParameterizedTest
  @ValueSource(strings = {"throws", "returns null", "runs it at once", "fails later", "skips it"})
  void aBrokenDecoratorCostsTheHookAndNotTheResult(String how) {
    Runnable failing =
        () -> {
          throw new AssertionError();
        };
    UnaryOperator<Runnable> broken =
        hook -> {
          switch (how) {
            case "throws" -> failing.run();
            case "runs it at once" -> hook.run();
            default -> {}
          }
          return how.equals("returns null") ? null : how.equals("skips it") ? () -> {} : failing;
        };
    Registry decorated = open(builder().hookDecorator(broken));
    var handler = addNote().afterCommit((receipt, ctx) -> seen.add("ran")).register(decorated);

    assertThat(handler.handle("a", USER).orElseThrow()).isEqualTo("a");
    awaitHooks(decorated);

    assertThat(notes()).containsExactly("a");
    assertThat(seen).isEmpty();
    assertThat(scrape()).contains("handrail_hook_dropped_total{handler=\"AddNote\"} 1.0");
    assertThat(logs.at(Level.WARN)).singleElement().asString().contains("decorator");
  }

  @Test
  void aHookFindsNoClassLoaderThatAnEarlierOneSet() {
    var handler =
        addNote()
            .options(hooks(10, 1))
            .afterCommit(
                (receipt, ctx) -> {
                  release.await();
                  seen.add("has one: " + (Thread.currentThread().getContextClassLoader() != null));
                  Thread.currentThread().setContextClassLoader(null);
                })
            .register(registry);
    handler.handle("a", USER);
    handler.handle("b", USER);
    release.fire();
    awaitHooks(registry);

    assertThat(seen).containsExactly("has one: true", "has one: true");
  }

  @Test
  void aHookSeesTheCallersLaterChangeInItsInputButNotInTheRowThatItReads() {
    var draft = new StringBuilder("saved");
    TestHandler.<StringBuilder, String>of("Save", (text, ctx) -> insert(text.toString(), ctx))
        .afterCommit(
            (receipt, ctx) -> {
              release.await();
              seen.add(receipt.input().toString());
              seen.addAll(Sql.strings(ctx.connection(), "select text from notes"));
            })
        .register(registry)
        .handle(draft, USER);
    draft.append(", then edited");
    release.fire();
    awaitHooks(registry);

    assertThat(seen).containsExactly("saved, then edited", "saved");
  }
}
