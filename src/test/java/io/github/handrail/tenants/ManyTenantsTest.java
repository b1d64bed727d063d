package io.github.handrail.tenants;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.CallOptions;
import io.github.handrail.Handler;
import io.github.handrail.HandlerContext;
import io.github.handrail.HandlerOptions;
import io.github.handrail.IdempotencyOptions;
import io.github.handrail.Registry;
import io.github.handrail.Result;
import io.github.handrail.Status;
import io.github.handrail.support.Database;
import io.github.handrail.support.Signal;
import io.github.handrail.support.Sql;
import io.github.handrail.support.TestDatabase;
import io.github.handrail.support.TestHandler;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.slf4j.MDC;

/** Under load, no row, key, hook, user or MDC entry crosses from one tenant to another. */
class ManyTenantsTest {
  private static final int TENANTS = 20;
  private static final int CALLS = 20_000;
  private static final int THREADS = 16;

  enum Routing {
    DATA_SOURCE_FOR,
    ROUTING_DATA_SOURCE
  }

  private final Tenants tenants = new Tenants(Database.H2, TENANTS, 8);
  private final Registry.Builder builder =
      Registry.builder()
          .idempotency(IdempotencyOptions.defaults())
          .defaults(
              HandlerOptions.defaults()
                  .withSlowThreshold(Signal.PATIENCE)
                  .withCriticalThreshold(Signal.PATIENCE));

  @AfterEach
  void dropDatabases() {
    tenants.close();
  }

  @ParameterizedTest
  @EnumSource
  void keepsTenantsApartOnTheDefaultExecutor(Routing routing) throws Exception {
    builder.hookDecorator(tenants::carry);
    run(routing);
  }

  @ParameterizedTest
  @EnumSource
  void keepsTenantsApartOnADecoratedPool(Routing routing) throws Exception {
    runOn(Executors.newFixedThreadPool(4), routing);
  }

  @ParameterizedTest
  @EnumSource
  @EnabledForJreRange(min = JRE.JAVA_21)
  void keepsTenantsApartOnVirtualThreads(Routing routing) throws Exception {
    Object virtual = Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    runOn((ExecutorService) virtual, routing);
  }

  private void runOn(ExecutorService threads, Routing routing) throws Exception {
    try {
      builder.hookExecutor(task -> threads.execute(tenants.carry(task)));
      run(routing);
    } finally {
      threads.shutdownNow();
    }
  }

  private void run(Routing routing) throws Exception {
    if (routing == Routing.DATA_SOURCE_FOR) {
      builder.dataSourceFor(request -> tenants.pools.get(Tenants.of(request)));
    } else {
      builder.dataSource(tenants.router());
    }
    ExecutorService callers = Executors.newFixedThreadPool(THREADS);
    try (Registry registry = builder.build()) {
      Handler<Integer, Void> write =
          TestHandler.<Integer, Void>of(
                  "write",
                  (id, ctx) -> {
                    tenants.loseNextReply.set(id % 200 < TENANTS); // One keyed call in five.
                    return record(id, "call", ctx);
                  })
              .afterCommit((receipt, ctx) -> record(receipt.input(), "hook", ctx))
              .register(registry);
      List<Callable<Result<Void>>> calls = new ArrayList<>();
      IntStream.range(0, CALLS).forEach(id -> calls.add(() -> call(write, id)));
      for (Future<Result<Void>> call : callers.invokeAll(calls)) {
        assertThat(call.get().status()).isEqualTo(Status.OK);
      }
      assertThat(registry.awaitHooks(Signal.PATIENCE)).isTrue();
    } finally {
      callers.shutdownNow();
    }
    tenants.databases.forEach(ManyTenantsTest::assertHoldsOnlyItsOwn);
  }

  private Result<Void> call(Handler<Integer, Void> write, int id) throws Exception {
    String tenant = "t" + id % TENANTS;
    String key = id / TENANTS % 2 == 0 ? "key" + id : null;
    CallOptions options = CallOptions.defaults().withIdempotencyKey(key);
    MDC.put("tenant", tenant);
    try {
      Result<Void> result;
      do { // On two cores the callers can outrun the hooks.
        result = tenants.as(tenant, () -> write.handle(id, Tenants.request(tenant), options));
      } while (result instanceof Result.Failure<?> full && full.code().equals("HOOKS_SATURATED"));
      return result;
    } finally {
      MDC.remove("tenant");
    }
  }

  private Result<Void> record(int id, String step, HandlerContext ctx) throws SQLException {
    String context =
        Objects.equals(MDC.get("tenant"), tenants.current.get()) ? MDC.get("tenant") : "mixed";
    String user = ctx.request().userId().orElseThrow();
    Sql.update(ctx.connection(), "insert into writes values (?, ?, ?, ?)", id, step, context, user);
    return Result.ok();
  }

  private static void assertHoldsOnlyItsOwn(String tenant, TestDatabase db) {
    long each = CALLS / TENANTS;
    String own = "tenant = ? and who = ? and 't' || mod(id, 20) = ? and step = ?";
    for (String step : List.of("call", "hook")) {
      String sql = "select count(distinct id) from writes where " + own;
      assertThat(db.longs(sql, tenant, "u" + tenant, tenant, step))
          .as(tenant)
          .containsExactly(each);
    }
    assertThat(db.count("writes")).isEqualTo(2 * each);
    assertThat(db.count("handrail_idempotency")).isEqualTo(each / 2);
  }
}
