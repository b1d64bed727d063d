package io.github.handrail.pipeline;

import static io.github.handrail.support.Faults.method;
import static io.github.handrail.support.Faults.raise;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ch.qos.logback.classic.Level;
import io.github.handrail.CallOptions;
import io.github.handrail.HandlerOptions;
import io.github.handrail.IdempotencyOptions;
import io.github.handrail.Registry;
import io.github.handrail.Result;
import io.github.handrail.support.Faults;
import io.github.handrail.support.Signal;
import io.github.handrail.support.TestHandler;
import java.net.URL;
import java.net.URLClassLoader;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a call or a hook leaves behind. */
@SuppressWarnings("CheckReturnValue") // Some calls are made only for their effects.
class EndOfCallTest extends PipelineFixture {
  private final Faults jdbc = new Faults();
  private final Registry watched = open(builder().dataSource(jdbc.wrap(pool)));

  private static HandlerOptions kind(boolean transactional) {
    return transactional ? HandlerOptions.mutation() : HandlerOptions.nonTransactional();
  }

  @Test
  void nothingCommitsAfterAnotherThreadWasRefusedTheConnection() {
    Result<String> result =
        TestHandler.<String, String>of(
                "Forks",
                (text, ctx) -> {
                  var share = new FutureTask<>(() -> insert("share", ctx));
                  new Thread(share).start();
                  assertThatThrownBy(share::get).hasCauseInstanceOf(SQLException.class);
                  return insert(text, ctx);
                })
            .register(registry)
            .handle("a", USER);

    assertThat(failure(result).message()).contains("thread");
    assertThat(notes()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aFailedCallsConnectionIsRefusedAfterwards(boolean transactional) {
    var kept = new CompletableFuture<Connection>();
    TestHandler.of(
            "Keeps",
            (none, ctx) -> {
              kept.complete(ctx.connection());
              return Result.conflict();
            })
        .options(kind(transactional))
        .register(registry)
        .handle(null, USER);

    assertThatThrownBy(kept.join()::createStatement).hasMessageContaining("call");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aConnectionThatFailsToCloseIsLoggedAndTheInterruptIsKept(boolean transactional) {
    jdbc.after(method("Connection.close"), raise(new SQLException()));
    Result<String> result =
        TestHandler.<String, String>of(
                "Interrupted",
                (text, ctx) -> {
                  insert(text, ctx);
                  Thread.currentThread().interrupt();
                  return Result.conflict();
                })
            .options(kind(transactional))
            .register(watched)
            .handle("a", USER);

    assertThat(Thread.interrupted()).isTrue();
    assertThat(failure(result).code()).isEqualTo("CONFLICT");
    assertThat(logs.at(Level.WARN)).singleElement().asString().contains("released");
  }

  @Test
  void aFailedRollbackIsLogged() {
    jdbc.before(Faults.rollback(), raise(new SQLException()));

    throwing(new IllegalStateException()).register(watched).handle("a", USER);

    assertThat(notes()).isEmpty();
    assertThat(logs.at(Level.WARN)).singleElement().asString().contains("released");
  }

  @Test
  void aSwallowedConflictOutranksTheHandlersOwnFailureAndIsRetried() {
    var runs = new AtomicInteger();
    jdbc.before(Faults.sql("insert"), raise(new SQLException("deadlock", "40001")));
    Result<String> result =
        TestHandler.<String, String>of(
                "Swallows",
                (text, ctx) -> {
                  runs.incrementAndGet();
                  try {
                    return insert(text, ctx);
                  } catch (SQLException e) {
                    return Result.notFound();
                  }
                })
            .options(HandlerOptions.mutation().withConflictRetries(1))
            .register(watched)
            .handle("a", USER);

    assertThat(result.orElseThrow()).isEqualTo("a");
    assertThat(runs).hasValue(2);
  }

  @Test
  void aNestedConflictThatIsReturnedRatherThanThrownIsRetried() {
    var inner = addNote().register(watched);
    jdbc.before(Faults.sql("insert"), raise(new SQLException("deadlock", "40001")));

    TestHandler.<String, String>of("Outer", (text, ctx) -> inner.handle(text, USER))
        .options(HandlerOptions.mutation().withConflictRetries(1))
        .register(watched)
        .handle("a", USER)
        .orElseThrow();

    assertThat(notes()).containsExactly("a");
  }

  @Test
  void aMutationThatReturnsAnotherCallsReplayStillCommits() {
    var keyed =
        addNote()
            .register(
                open(builder().idempotency(IdempotencyOptions.defaults().withCreateTable(true))));
    CallOptions key = CallOptions.defaults().withIdempotencyKey("k");
    keyed.handle("first", USER, key);
    Result<String> replay = keyed.handle("first", USER, key);

    TestHandler.<String, String>of(
            "Echo", (text, ctx) -> insert(text, ctx).fold(v -> replay, f -> f))
        .register(registry)
        .handle("second", USER)
        .orElseThrow();

    assertThat(notes()).containsExactly("first", "second");
  }

  @Test
  void aHookGivesItsConnectionBackAndItsReceiptShowsNoData() {
    List<String> shown = new CopyOnWriteArrayList<>();
    addNote()
        .afterCommit(
            (receipt, ctx) -> {
              shown.add(receipt.toString());
              insert("hook", ctx);
            })
        .register(watched)
        .handle("secret", USER);
    awaitHooks(watched);

    assertThat(jdbc.steps()).filteredOn(method("Connection.close")).hasSize(2);
    assertThat(shown).singleElement().asString().contains("AddNote").doesNotContain("secret");
  }

  @Test
  void aHooksThreadIsADaemonWithTheRegistrysClassLoaderAndEndsAtClose() throws Exception {
    var worker = new CompletableFuture<Thread>();
    var handler =
        addNote()
            .afterCommit((r, ctx) -> worker.complete(Thread.currentThread()))
            .register(registry);
    Thread caller = new Thread(() -> handler.handle("a", USER));
    try (var requests = new URLClassLoader(new URL[0])) {
      caller.setContextClassLoader(requests);
      caller.start();

      assertThat(worker.get().isDaemon()).isTrue();
      assertThat(worker.get().getContextClassLoader())
          .isSameAs(Thread.currentThread().getContextClassLoader());
    }
    registry.close();
    // An idle thread would end by itself after a minute.
    worker.get().join(Signal.PATIENCE.toMillis() / 2);
    assertThat(worker.get().isAlive()).isFalse();
  }

  @Test
  void eachPendingHookHasAThreadThatKeepsTheJvmAliveUntilItEnds() throws Exception {
    assertKeptAliveDuringAHook("First");
    assertKeptAliveDuringAHook("Second");
  }

  private void assertKeptAliveDuringAHook(String name) throws InterruptedException {
    var release = new Signal();
    var earlier = Thread.getAllStackTraces().keySet();
    TestHandler.of(name, (none, ctx) -> Result.ok())
        .afterCommit((r, ctx) -> release.await())
        .register(registry)
        .handle("a", USER);
    Thread monitor =
        Thread.getAllStackTraces().keySet().stream()
            .filter(
                t -> !earlier.contains(t) && !t.isDaemon() && t.getName().startsWith("handrail"))
            .findAny()
            .orElseThrow();

    monitor.join(300);
    boolean stayed = monitor.isAlive();
    release.fire();
    monitor.join(Signal.PATIENCE.toMillis());

    assertThat(stayed).isTrue();
    assertThat(monitor.isAlive()).isFalse();
  }
}
