package io.github.handrail.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.CallOptions;
import io.github.handrail.Handler;
import io.github.handrail.HandlerContext;
import io.github.handrail.IdempotencyOptions;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.Status;
import io.github.handrail.support.Database;
import io.github.handrail.support.Jvm;
import io.github.handrail.support.Sql;
import io.github.handrail.support.TestDatabase;
import io.github.handrail.support.TestHandler;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Ways in which one driver could make a call hang, or report the wrong thing. */
class DriverQuirksTest {
  private static final RequestContext ADA = RequestContext.builder().userId("ada").build();

  private final Deque<AutoCloseable> cleanup = new ArrayDeque<>();
  private TestDatabase db;
  private Registry registry;

  private void open(Database kind) {
    db = kind.open();
    cleanup.push(db);
    db.execute("create table items (id int primary key)");
    registry =
        Registry.builder()
            .dataSource(db.pool(1, true))
            .idempotency(IdempotencyOptions.defaults().withCreateTable(true))
            .build();
    cleanup.push(registry);
  }

  @AfterEach
  void close() throws Exception {
    while (!cleanup.isEmpty()) {
      cleanup.pop().close();
    }
  }

  private Result<Void> call(TestHandler.Body<Void, Void> body) throws Exception {
    var handler = TestHandler.of(UUID.randomUUID().toString(), body).register(registry);
    return Background.start(() -> handler.handle(null, ADA)).join();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void failsACallThatLeavesACopyOpenAndServesTheNext(boolean throwing) throws Exception {
    open(Database.POSTGRESQL);

    Result<Void> result =
        call(
            (none, ctx) -> {
              var copy = ctx.connection().unwrap(org.postgresql.PGConnection.class).getCopyAPI();
              copy.copyIn("copy items from stdin").writeToCopy("1\n".getBytes(UTF_8), 0, 2);
              if (throwing) {
                throw new IllegalStateException("The next row is bad");
              }
              return Result.ok();
            });

    Rig.assertMisuse(result, throwing ? "unexpectedly" : "COPY");
    Rig.assertSuccess(call((none, ctx) -> insert(ctx, 2)));
    assertThat(db.longs("select id from items")).containsExactly(2L);
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "H2"})
  void blamesTheHandlerForAGetterThatCannotHoldTheValue(Database kind) throws Exception {
    open(kind);

    Result<Void> result =
        call(
            (none, ctx) -> {
              ResultSet row = ctx.connection().createStatement().executeQuery("select 5000000000");
              row.next();
              return insert(ctx, row.getInt(1));
            });

    Rig.assertFailure(result, "UNHANDLED_EXCEPTION");
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "H2", "MARIADB"})
  void storesTheAnswerOfACallThatMovedToAnotherSchema(Database kind) {
    open(kind);
    var handler =
        TestHandler.<Void, String>of(
                "mover",
                (none, ctx) -> {
                  insert(ctx, 1);
                  switch (kind) {
                    case MARIADB -> ctx.connection().setCatalog("information_schema");
                    case H2 -> ctx.connection().setSchema("INFORMATION_SCHEMA");
                    default -> ctx.connection().setSchema("information_schema");
                  }
                  return Result.created("done");
                })
            .register(registry);
    CallOptions keyed = CallOptions.defaults().withIdempotencyKey("k");

    assertThat(handler.handle(null, ADA, keyed).status()).isEqualTo(Status.CREATED);

    assertThat(handler.handle(null, ADA, keyed).orElseThrow()).isEqualTo("done");
    assertThat(db.count("items")).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void seesTheErrorBehindAStreamedResultThatConnectorJDrops(boolean closes) throws Exception {
    open(Database.MYSQL);
    db.execute("insert into items values (1), (2), (3)");
    String failsAtTheThirdRow =
        "select (select id from items b where b.id <= a.id and b.id <> 2) from items a order by id";

    Result<Void> result =
        call(
            (none, ctx) -> {
              insert(ctx, 10);
              Statement streaming = ctx.connection().createStatement();
              streaming.setFetchSize(Integer.MIN_VALUE);
              assertThat(streaming.executeQuery(failsAtTheThirdRow).next()).isTrue();
              Rig.swallow(closes ? streaming::close : () -> streaming.execute("do 1"));
              Rig.swallow(() -> insert(ctx, 11));
              return Result.ok();
            });

    Rig.assertFailure(result, "UNHANDLED_EXCEPTION");
    assertThat(db.count("items")).isEqualTo(3);
  }

  @Test
  @Timeout(120)
  void followsEightyThousandNamedSavepoints() throws Exception {
    open(Database.H2);

    Result<Void> result =
        call(
            (none, ctx) -> {
              try (Statement statement = ctx.connection().createStatement()) {
                for (int i = 0; i < 80_000; i++) {
                  statement.execute("savepoint s" + i);
                }
                insert(ctx, 1);
                statement.execute("rollback to savepoint s0");
              }
              return insert(ctx, 2);
            });

    Rig.assertSuccess(result);
    assertThat(db.longs("select id from items")).containsExactly(2L);
  }

  @Test
  void stillReportsFailuresAfterAHandlerHasOverflowedTheStack() throws Exception {
    Jvm.Exit exit = Jvm.run(List.of("-Xss256k"), Overflow.class);

    assertThat(exit.output()).endsWith("UNIQUE_VIOLATION\n");
  }

  /** Needs a JVM in which no failure has been mapped yet. */
  static final class Overflow {
    private Overflow() {}

    @SuppressWarnings("CheckReturnValue") // Called for its effects.
    public static void main(String[] args) {
      try (TestDatabase db = Database.H2.open();
          Registry registry = Registry.builder().dataSource(db.pool()).build()) {
        db.execute("create table items (id int primary key)", "insert into items values (1)");
        var self = new AtomicReference<Handler<Integer, Void>>();
        TestHandler.Body<Integer, Void> body =
            (mode, ctx) ->
                switch (mode) {
                  case 0 -> Result.ok(Result.<Void>notFound().orElseThrow());
                  case 1 -> self.get().handle(1, ADA);
                  default -> insert(ctx, 1);
                };
        self.set(TestHandler.of("recursive", body).register(registry));
        self.get().handle(0, ADA);
        Rig.swallow(() -> self.get().handle(1, ADA));
        System.out.println(((Result.Failure<?>) self.get().handle(2, ADA)).code());
      }
    }
  }

  private static Result<Void> insert(HandlerContext ctx, int id) throws SQLException {
    Sql.update(ctx.connection(), "insert into items values (?)", id);
    return Result.ok();
  }
}
