package io.github.handrail.pipeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ch.qos.logback.classic.Level;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.support.Jvm;
import io.github.handrail.support.Signal;
import io.github.handrail.support.TestDatabase;
import io.github.handrail.support.TestHandler;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@SuppressWarnings("CheckReturnValue") // Some calls are made only for their effects.
class ShutdownTest extends PipelineFixture {
  private final Signal started = new Signal();
  private final Signal release = new Signal();

  /** Starts to close, and returns once new calls are refused. */
  private CompletableFuture<Void> beginToClose() {
    var probe = TestHandler.of("Probe", (none, ctx) -> Result.ok()).register(registry);
    CompletableFuture<Void> closed =
        CompletableFuture.runAsync(registry::close, task -> new Thread(task).start());
    Result<Void> result;
    do {
      Thread.onSpinWait();
      result = probe.handle(null, USER);
    } while (result.isSuccess());
    assertThat(failure(result).code()).isEqualTo("REGISTRY_CLOSED");
    assertThat(failure(result).retryable()).isTrue();
    return closed;
  }

  @Test
  @Timeout(120)
  void closeLetsAnAdmittedCallItsHookAndTheHooksOwnCallsFinish() {
    var followUp =
        TestHandler.of("FollowUp", PipelineFixture::insert)
            .afterCommit((receipt, ctx) -> insert("3 its hook", ctx))
            .register(registry);
    var slow =
        TestHandler.<String, String>of(
                "Slow",
                (text, ctx) -> {
                  started.fire();
                  release.await();
                  return insert(text, ctx);
                })
            .afterCommit((receipt, ctx) -> followUp.handle("2 follow-up", USER))
            .register(registry);
    var call = CompletableFuture.supplyAsync(() -> slow.handle("1 call", USER));
    started.await();

    CompletableFuture<Void> closed = beginToClose();
    assertThat(closed).isNotDone();
    release.fire();
    closed.join();

    assertThat(notes()).containsExactly("1 call", "2 follow-up", "3 its hook");
    assertThat(call.join().isSuccess()).isTrue();
    assertThat(logs.at(Level.WARN)).isEmpty();
  }

  @Test
  void afterTheGraceCloseInterruptsRunningHooksDropsTheRestAndSaysSo() {
    Registry hasty = open(builder().shutdownGrace(Duration.ZERO));
    var interrupted = new Signal();
    var runs = new AtomicInteger();
    var handler =
        addNote()
            .options(hooks(10, 1))
            .afterCommit(
                (receipt, ctx) -> {
                  runs.incrementAndGet();
                  started.fire();
                  assertThatThrownBy(new CountDownLatch(1)::await)
                      .isInstanceOf(InterruptedException.class);
                  interrupted.fire();
                })
            .register(hasty);
    List.of("a", "b", "c").forEach(text -> handler.handle(text, USER));
    started.await();

    hasty.close();
    interrupted.await();
    awaitHooks(hasty);

    assertThat(runs).hasValue(1);
    assertThat(logs.at(Level.WARN))
        .anyMatch(line -> line.contains("0 calls and 3 hooks unfinished"));
    assertThat(scrape()).contains("handrail_hook_dropped_total{handler=\"AddNote\"} 2.0");
  }

  @Test
  void aCallThatOutlivesTheGraceStillTellsTheTruthAndItsHookIsCounted() {
    Registry hasty = open(builder().shutdownGrace(Duration.ZERO));
    var handler =
        addNote()
            .authorize(
                (text, ctx) -> {
                  CompletableFuture.runAsync(hasty::close).join();
                  return Result.ok();
                })
            .afterCommit((receipt, ctx) -> insert("hook", ctx))
            .register(hasty);

    assertThat(handler.handle("a", USER).isSuccess()).isTrue();
    awaitHooks(hasty);

    assertThat(notes()).containsExactly("a");
    assertThat(scrape()).contains("handrail_hook_dropped_total{handler=\"AddNote\"} 1.0");
    assertThat(logs.at(Level.WARN))
        .anyMatch(line -> line.contains("dropped: the registry is closed"));
  }

  @Test
  void anInterruptedThreadStillDrainsTheHooksAndKeepsItsFlag() {
    Thread closer = Thread.currentThread();
    var ran = new AtomicBoolean();
    addNote()
        .afterCommit(
            (receipt, ctx) -> {
              release.await();
              awaitParked(closer);
              ran.set(true);
            })
        .register(registry)
        .handle("a", USER);

    release.fire();
    closer.interrupt();
    registry.close();

    assertThat(Thread.interrupted()).isTrue();
    assertThat(ran).isTrue();
  }

  private static void awaitParked(Thread thread) {
    while (thread.getState() != Thread.State.TIMED_WAITING
        && !Thread.currentThread().isInterrupted()) {
      Thread.onSpinWait();
    }
  }

  @Test
  void aHandlerCannotCloseItsOwnRegistry() {
    var handler =
        TestHandler.of(
                "Closer",
                (none, ctx) -> {
                  registry.close();
                  return Result.ok();
                })
            .register(registry);

    assertThat(failure(handler.handle(null, USER)).message()).contains("another thread");
  }

  @ParameterizedTest
  @ValueSource(strings = {"own threads", "daemon executor"})
  void aJvmWhoseMainReturnsFinishesItsHooksAndThenExits(String threads) throws Exception {
    Jvm.Exit exit = Jvm.run(List.of(), ReturnsFromMain.class, threads);

    assertThat(exit).isEqualTo(new Jvm.Exit(0, "hook ran after main" + System.lineSeparator()));
  }

  @Test
  void aHookThatIgnoresItsInterruptDoesNotKeepAClosedJvmAlive() throws Exception {
    assertThat(Jvm.run(List.of(), ReturnsFromMain.class, "close")).isEqualTo(new Jvm.Exit(0, ""));
  }

  static final class ReturnsFromMain {
    public static void main(String[] args) {
      Thread main = Thread.currentThread();
      Registry.Builder builder =
          Registry.builder()
              .dataSource(TestDatabase.driver("jdbc:h2:mem:"))
              .shutdownGrace(args[0].equals("close") ? Duration.ZERO : Signal.PATIENCE);
      if (args[0].equals("daemon executor")) {
        builder.hookExecutor(new java.util.concurrent.ForkJoinPool(2));
      }
      Registry registry = builder.build();
      var started = new Signal();
      TestHandler.of("Last", (none, ctx) -> Result.ok())
          .afterCommit(
              (receipt, ctx) -> {
                started.fire();
                if (args[0].equals("close")) {
                  new Semaphore(0).acquireUninterruptibly();
                }
                main.join();
                // Work that outlasts the time a JVM needs to exit.
                boolean unused = new CountDownLatch(1).await(500, TimeUnit.MILLISECONDS);
                System.out.println("hook ran after main");
              })
          .register(registry)
          .handle(null, RequestContext.anonymous());
      if (args[0].equals("close")) {
        started.await();
        registry.close();
      }
    }
  }
}
