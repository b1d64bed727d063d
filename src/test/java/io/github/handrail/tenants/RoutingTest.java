package io.github.handrail.tenants;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.handrail.CallOptions;
import io.github.handrail.Handler;
import io.github.handrail.HandlerOptions;
import io.github.handrail.IdempotencyOptions;
import io.github.handrail.Interceptor;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.Status;
import io.github.handrail.TransactionAwareDataSource;
import io.github.handrail.spring.SpringTransactions;
import io.github.handrail.support.Database;
import io.github.handrail.support.Signal;
import io.github.handrail.support.Sql;
import io.github.handrail.support.TestHandler;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.support.JdbcTransactionManager;

/** A call, its key, its settlement, its hook and the purge all use the tenant's own database. */
class RoutingTest {
  private static final RequestContext FIRST = Tenants.request("t0");
  private static final RequestContext SECOND = Tenants.request("t1");
  private static final CallOptions KEY = CallOptions.defaults().withIdempotencyKey("k");

  enum Routing {
    DATA_SOURCE_FOR,
    INTERCEPTOR,
    INTERCEPTOR_UNDER_SPRING
  }

  private final Tenants tenants = new Tenants(Database.H2, 2, 1);
  private final Registry.Builder builder =
      Registry.builder().idempotency(IdempotencyOptions.defaults());
  private Registry registry;

  @AfterEach
  void close() {
    if (registry != null) {
      registry.close();
    }
    tenants.close();
  }

  /** Outside the interceptor, the routing data source leads to the first tenant. */
  private void start(Routing routing) {
    tenants.current.set("t0");
    Interceptor route = call -> tenants.as(Tenants.of(call.context().request()), call::proceed);
    switch (routing) {
      case DATA_SOURCE_FOR ->
          builder.dataSourceFor(request -> tenants.pools.get(Tenants.of(request)));
      case INTERCEPTOR -> builder.dataSource(tenants.router()).interceptor(route);
      case INTERCEPTOR_UNDER_SPRING -> {
        DataSource lazy = new LazyConnectionDataSourceProxy(tenants.router());
        builder.dataSource(lazy).interceptor(route);
        builder.transactions(SpringTransactions.of(new JdbcTransactionManager(lazy), lazy));
      }
    }
    registry = builder.build();
    // A first call lets the registry learn about the database, which takes a connection.
    var warmUp = TestHandler.<Void, Void>of("first", (none, ctx) -> insert(ctx.connection(), 0));
    warmUp.register(registry).handle(null, FIRST).orElseThrow();
  }

  private static Result<Void> insert(Connection connection, int id) throws SQLException {
    Sql.update(connection, "insert into writes (id) values (?)", id);
    return Result.ok();
  }

  private Handler<Integer, Void> writer(HandlerOptions options, boolean losesReply) {
    return TestHandler.<Integer, Void>of(
            "write",
            (id, ctx) -> {
              tenants.loseNextReply.set(losesReply);
              return insert(ctx.connection(), id);
            })
        .options(options)
        .register(registry);
  }

  private List<Long> counts(String from) {
    return tenants.databases.values().stream().map(db -> db.count(from)).toList();
  }

  static List<Arguments> routingsAndKinds() {
    return Stream.of(Routing.values())
        .flatMap(r -> Stream.of(Arguments.of(r, true), Arguments.of(r, false)))
        .toList();
  }

  @ParameterizedTest
  @MethodSource("routingsAndKinds")
  void keepsAKeyInTheDatabaseThatTheCallUses(Routing routing, boolean mutation) {
    start(routing);
    var write =
        writer(mutation ? HandlerOptions.mutation() : HandlerOptions.nonTransactional(), false);

    write.handle(1, SECOND, KEY).orElseThrow();

    assertThat(((Result.Success<Void>) write.handle(1, SECOND, KEY)).replayed()).isTrue();
    assertThat(counts("writes where id = 1")).containsExactly(0L, 1L);
    assertThat(counts("handrail_idempotency where outcome = 'OK'")).containsExactly(0L, 1L);
  }

  @ParameterizedTest
  @EnumSource
  void settlesALostReplyInTheDatabaseThatTheCallUsed(Routing routing) {
    start(routing);

    Result<Void> result = writer(HandlerOptions.mutation(), true).handle(1, SECOND, KEY);

    assertThat(tenants.loseNextReply.get()).as("the reply is still to be lost").isFalse();
    assertThat(result.status()).isEqualTo(Status.OK);
    assertThat(counts("writes where id = 1")).containsExactly(0L, 1L);
  }

  @ParameterizedTest
  @EnumSource
  void purgesEveryTenantThatMakesKeyedCalls(Routing routing) {
    String expired = "insert into handrail_idempotency values (?, 2, ?, ?, 'OK', null, 1)";
    for (DataSource pool : tenants.pools.values()) {
      new JdbcTemplate(pool).update(expired, new byte[32], new byte[32], new byte[16]);
    }
    start(routing);
    var write = writer(HandlerOptions.mutation(), false);

    write.handle(1, FIRST, KEY).orElseThrow();
    write.handle(1, SECOND, KEY).orElseThrow();

    long giveUp = System.nanoTime() + Signal.PATIENCE.toNanos();
    while (counts("handrail_idempotency").contains(2L) && System.nanoTime() < giveUp) {
      Thread.onSpinWait(); // Nothing announces the end of a purge.
    }
    assertThat(counts("handrail_idempotency")).containsExactly(1L, 1L);
  }

  @Test
  void refusesANestedMutationForAnotherDatabaseButRunsAQueryThere() {
    start(Routing.DATA_SOURCE_FOR);
    var write = writer(HandlerOptions.mutation(), false);
    var count =
        TestHandler.<Void, List<Long>>of(
                "count",
                (none, ctx) ->
                    Result.ok(Sql.longs(ctx.connection(), "select count(*) from writes")))
            .options(HandlerOptions.query())
            .register(registry);
    var outer =
        TestHandler.<Void, Void>of(
                "outer",
                (none, ctx) -> {
                  assertThat(count.handle(null, SECOND).orElseThrow()).containsExactly(0L);
                  return write.handle(1, SECOND);
                })
            .register(registry);

    var refusal = (Result.Failure<Void>) outer.handle(null, FIRST);

    assertThat(refusal.message()).contains("another database");
    assertThat(counts("writes where id = 1")).containsExactly(0L, 0L);
  }

  @Test
  void leadsRepositoriesToTheCallsDatabaseInTheCallAndItsHook() {
    var repositories = TransactionAwareDataSource.of(tenants.pools.get("t0"));
    var jdbc = new JdbcTemplate(repositories);
    builder.dataSource(repositories);
    start(Routing.DATA_SOURCE_FOR);

    TestHandler.<Void, Integer>of(
            "write", (none, ctx) -> Result.ok(jdbc.update("insert into writes (id) values (1)")))
        .afterCommit((receipt, ctx) -> jdbc.update("insert into writes (id) values (1)"))
        .register(registry)
        .handle(null, SECOND)
        .orElseThrow();

    assertThat(registry.awaitHooks(Signal.PATIENCE)).isTrue();
    assertThat(counts("writes where id = 1")).containsExactly(0L, 2L);
  }

  @Test
  void failsACallThatHasNoDatabase() {
    start(Routing.DATA_SOURCE_FOR);

    Result<Void> result = writer(HandlerOptions.mutation(), false).handle(1, Tenants.request("t9"));

    assertThat(((Result.Failure<Void>) result).message()).contains("dataSourceFor returned null");
  }

  @Test
  void refusesDataSourceForBesideATransactionManager() {
    DataSource pool = tenants.pools.get("t0");
    builder.dataSourceFor(request -> pool);
    builder.transactions(SpringTransactions.of(new JdbcTransactionManager(pool), pool));

    assertThatThrownBy(builder::build).hasMessageContaining("routing data source");
  }
}
