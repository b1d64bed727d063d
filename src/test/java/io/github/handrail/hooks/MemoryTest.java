package io.github.handrail.hooks;

import static io.github.handrail.hooks.Child.USER;
import static io.github.handrail.hooks.Child.assertPrinted;

import io.github.handrail.Handler;
import io.github.handrail.Registry;
import io.github.handrail.Result;
import io.github.handrail.support.Database;
import io.github.handrail.support.Jvm;
import io.github.handrail.support.Signal;
import io.github.handrail.support.Sql;
import io.github.handrail.support.TestDatabase;
import io.github.handrail.support.TestHandler;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.MDC;

/** Many hooks in a small heap, and a heap that fills at the worst moment. */
class MemoryTest {
  private static final int HOOKS = 100_000;
  private static final Duration LONG = Duration.ofMinutes(4);

  private static Registry.Builder traced(Registry.Builder builder) {
    var tracing = SdkTracerProvider.builder().build();
    return builder.openTelemetry(OpenTelemetrySdk.builder().setTracerProvider(tracing).build());
  }

  @Test
  void aLargeImportRunsEveryHookAndRefusesNobodyWhileItIsOpen() throws Exception {
    assertPrinted(
        Jvm.run(List.of("-Xmx256m"), Import.class), 0, "other: OK", "100001 rows, 100001 hooks");
  }

  @Test
  void aLongChainOfHooksRunsInFlatMemory() throws Exception {
    // A leak of 250 bytes for each hook would exhaust this heap.
    assertPrinted(Jvm.run(List.of("-Xmx24m"), Chain.class), 0, "100000 hooks in 1 trace");
  }

  @ParameterizedTest
  @ValueSource(strings = {"Connection.commit", "Connection.close"})
  void aHeapThatFillsAfterTheCommitChangesNoResultAndStopsNoThread(String step) throws Exception {
    assertPrinted(
        Jvm.run(List.of("-Xmx32m", "-XX:+UseSerialGC"), FullHeap.class, step),
        0,
        "OK, 2 rows, MDC empty: true",
        "3 hooks run or dropped",
        "the last hook ran after main");
  }

  static final class Import {
    public static void main(String[] args) {
      try (TestDatabase db = Database.H2.open();
          Registry registry = traced(Registry.builder().dataSource(db.pool())).build()) {
        db.execute("create table items (id int primary key)");
        var hooks = new AtomicInteger();
        var add =
            TestHandler.<Integer, Integer>of(
                    "Add",
                    (id, ctx) ->
                        Result.ok(Sql.update(ctx.connection(), "insert into items values (?)", id)))
                .afterCommit((receipt, ctx) -> hooks.incrementAndGet())
                .register(registry);
        TestHandler.of(
                "Import",
                (none, ctx) -> {
                  IntStream.range(0, HOOKS).forEach(id -> add.handle(id, USER).orElseThrow());
                  var other = CompletableFuture.supplyAsync(() -> add.handle(-1, USER));
                  System.out.println("other: " + other.get().status());
                  return Result.ok();
                })
            .register(registry)
            .handle(null, USER)
            .orElseThrow();
        registry.awaitHooks(LONG);
        System.out.println(db.count("items") + " rows, " + hooks + " hooks");
      }
    }
  }

  static final class Chain {
    public static void main(String[] args) {
      try (Registry registry = traced(Child.builder()).build()) {
        var hooks = new AtomicInteger();
        Set<String> traces = ConcurrentHashMap.newKeySet();
        var page = new AtomicReference<Handler<byte[], Void>>();
        page.set(
            TestHandler.<byte[], Void>of("Page", (content, ctx) -> Result.ok())
                .afterCommit(
                    (receipt, ctx) -> {
                      traces.add(Span.current().getSpanContext().getTraceId());
                      if (hooks.incrementAndGet() < HOOKS) {
                        page.get().handle(new byte[100_000], USER).orElseThrow();
                      }
                    })
                .register(registry));
        page.get().handle(new byte[0], USER).orElseThrow();
        registry.awaitHooks(LONG);
        System.out.println(hooks + " hooks in " + traces.size() + " trace");
      }
    }
  }

  static final class FullHeap {
    private static volatile String fillAfter = "";
    private static volatile Object[] filler;

    @SuppressWarnings("CheckReturnValue") // Called for its effects.
    public static void main(String[] args) throws Exception {
      Thread main = Thread.currentThread();
      var meters = new SimpleMeterRegistry();
      var ran = new AtomicInteger();
      var release = new Signal();
      var started = new Signal();
      DataSource driver = TestDatabase.driver("jdbc:h2:mem:full;DB_CLOSE_DELAY=-1");
      Connection observer = driver.getConnection();
      Sql.update(observer, "create table notes (text varchar)");
      var source = (DataSource) filling(DataSource.class, driver);
      Registry registry = Registry.builder().dataSource(source).meterRegistry(meters).build();
      var handler =
          TestHandler.<String, Integer>of(
                  "Add",
                  (text, ctx) ->
                      Result.ok(Sql.update(ctx.connection(), "insert into notes values (?)", text)))
              .afterCommit((receipt, ctx) -> ran.incrementAndGet())
              .register(registry);
      // Pending throughout, so the thread that keeps the JVM alive has to outlive the full heap.
      TestHandler.of("Last", (none, ctx) -> Result.ok())
          .afterCommit(
              (receipt, ctx) -> {
                started.fire();
                release.await();
                main.join();
                Thread.sleep(300);
                System.out.println("the last hook ran after main");
              })
          .register(registry)
          .handle(null, USER);
      started.await();
      handler.handle("before", USER).orElseThrow();
      while (ran.get() == 0) {
        Thread.sleep(1);
      }

      fillAfter = args[0];
      Result<Integer> result;
      try {
        result = handler.handle("during", USER);
        Thread.sleep(300);
      } finally {
        filler = null;
      }

      int rows = Sql.strings(observer, "select text from notes").size();
      boolean clean = MDC.get("handrail.handler") == null;
      System.out.println(result.status() + ", " + rows + " rows, MDC empty: " + clean);
      handler.handle("after", USER).orElseThrow();
      while (meters.get("handrail.hook.pending").tag("handler", "Add").gauge().value() > 0) {
        Thread.sleep(1);
      }
      double dropped = meters.get("handrail.hook.dropped").tag("handler", "Add").counter().count();
      System.out.println(ran.get() + (int) dropped + " hooks run or dropped");
      release.fire();
    }

    private static Object filling(Class<?> type, Object real) {
      return Proxy.newProxyInstance(
          FullHeap.class.getClassLoader(),
          new Class<?>[] {type},
          (proxy, method, arguments) -> {
            Object value = method.invoke(real, arguments);
            if (fillAfter.equals(type.getSimpleName() + "." + method.getName())) {
              fillAfter = "";
              fill();
            }
            return value instanceof Connection ? filling(Connection.class, value) : value;
          });
    }

    private static void fill() {
      for (int size = 1 << 18; size > 0; ) {
        try {
          Object[] more = new Object[size];
          more[0] = filler;
          filler = more;
        } catch (OutOfMemoryError e) {
          size /= 2;
        }
      }
    }
  }
}
