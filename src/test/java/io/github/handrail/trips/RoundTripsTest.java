package io.github.handrail.trips;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.BaseHandler;
import io.github.handrail.CallOptions;
import io.github.handrail.Dispatchable;
import io.github.handrail.Handler;
import io.github.handrail.HandlerContext;
import io.github.handrail.HandlerOptions;
import io.github.handrail.IdempotencyOptions;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.Status;
import io.github.handrail.contract.Rig;
import io.github.handrail.spring.SpringTransactions;
import io.github.handrail.support.Database;
import io.github.handrail.support.Jvm;
import io.github.handrail.support.Relay;
import io.github.handrail.support.Sql;
import io.github.handrail.support.TestDatabase;
import io.github.handrail.support.TestHandler;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** What composing handlers and queuing writes cost on the wire. */
class RoundTripsTest {
  private static final RequestContext ADA = RequestContext.builder().userId("ada").build();
  private static final String INSERT = "insert into items values (?)";

  record Item(int id) implements Dispatchable<Void> {}

  static final class QueueItem extends BaseHandler<Item, Void> {
    @Override
    protected Result<Void> execute(Item item, HandlerContext ctx) throws SQLException {
      ctx.queueWrite(INSERT, item.id());
      return Result.ok();
    }
  }

  private final AtomicInteger ids = new AtomicInteger();
  private TestDatabase db;
  private Relay relay;
  private Registry registry;
  private boolean underSpring;

  private void connect(Database kind, String options) {
    db = kind.open();
    db.execute("create table items (id int primary key)");
    relay = db.relay();
    // Or else Connector/J asks the server before each statement whether it is read-only.
    String quiet = kind == Database.MYSQL ? "&useLocalSessionState=true" : "";
    DataSource pool =
        db.pool(
            config -> {
              config.setDataSource(TestDatabase.driver(relay.url() + options + quiet));
              config.setMaximumPoolSize(1);
              config.setAutoCommit(false);
            });
    var keys = IdempotencyOptions.defaults().withCreateTable(true);
    var builder = Registry.builder().dataSource(pool).idempotency(keys);
    if (underSpring) {
      builder.transactions(SpringTransactions.of(new JdbcTransactionManager(pool), pool));
    }
    registry = builder.build();
  }

  @AfterEach
  void close() {
    if (db != null) {
      registry.close();
      db.close();
    }
  }

  private Handler<Integer, Integer> handler(HandlerOptions options, Rig.Work work) {
    TestHandler.Body<Integer, Integer> body =
        (none, ctx) -> {
          work.run(ctx);
          return Result.created(1);
        };
    return TestHandler.of(UUID.randomUUID().toString(), body).options(options).register(registry);
  }

  private Handler<Integer, Integer> mutation(Rig.Work work) {
    return handler(HandlerOptions.mutation(), work);
  }

  private void read(HandlerContext ctx) throws SQLException {
    Sql.longs(ctx.connection(), "select count(*) from items");
  }

  private void insert(HandlerContext ctx) throws SQLException {
    Sql.update(ctx.connection(), INSERT, ids.incrementAndGet());
  }

  private void queue(HandlerContext ctx, int writes) throws SQLException {
    for (int i = 0; i < writes; i++) {
      ctx.queueWrite(i % 2 == 0 ? INSERT : INSERT + " ", ids.incrementAndGet());
    }
  }

  /** The fewest leaves out the connection's set-up, the purge and the pool's checks. */
  private long trips(Runnable call) {
    long fewest = Long.MAX_VALUE;
    for (int i = 0; i < 8; i++) {
      long before = relay.roundTrips();
      call.run();
      fewest = Math.min(fewest, relay.roundTrips() - before);
    }
    assertThat(db.count("items")).as("rows").isEqualTo(ids.get());
    return fewest;
  }

  private long trips(Handler<Integer, Integer> handler) {
    return trips(() -> handler.handleOrThrow(0, ADA));
  }

  private Handler<Integer, Integer> insertAndThrice(Rig.Work nested) {
    return mutation(
        ctx -> {
          insert(ctx);
          for (int i = 0; i < 3; i++) {
            nested.run(ctx);
          }
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void sendsQueuedWritesAndAKeysAnswerWithTheCommit(boolean spring) {
    underSpring = spring;
    connect(Database.POSTGRESQL, "");
    var writes = mutation(ctx -> queue(ctx, 5));
    var readFirst =
        mutation(
            ctx -> {
              read(ctx);
              queue(ctx, 5);
            });
    Supplier<CallOptions> key =
        () -> CallOptions.defaults().withIdempotencyKey(UUID.randomUUID().toString());

    assertThat(trips(writes)).isEqualTo(1);
    assertThat(trips(readFirst)).isEqualTo(2);
    assertThat(trips(() -> writes.handleOrThrow(0, ADA, key.get()))).isEqualTo(2);
  }

  @Test
  void leavesTheCommitToSpringWhileACallbackCouldObject() {
    underSpring = true;
    connect(Database.POSTGRESQL, "");
    var objecting =
        new TransactionSynchronization() {
          @Override
          public void beforeCommit(boolean readOnly) {
            throw new IllegalStateException();
          }
        };
    var writes =
        mutation(
            ctx -> {
              queue(ctx, 3);
              TransactionSynchronizationManager.registerSynchronization(objecting);
            });

    assertThat(writes.handle(0, ADA).status()).isEqualTo(Status.UNHANDLED_EXCEPTION);
    assertThat(db.count("items")).isZero();
  }

  @Test
  void sendsABatchOfSixteenInOneTrip() {
    connect(Database.POSTGRESQL, "");
    registry.register(new QueueItem());
    Supplier<List<Item>> batch =
        () -> Stream.generate(() -> new Item(ids.incrementAndGet())).limit(16).toList();

    assertThat(trips(() -> registry.dispatchAll(batch.get(), ADA).orElseThrow())).isEqualTo(1);
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL"})
  void addsNoTripForHandleOrThrowAndAtMostOneForHandle(Database kind) {
    connect(kind, "");
    var insert = mutation(this::insert);
    var query = handler(HandlerOptions.query(), this::read);
    var idle = mutation(ctx -> {});

    assertThat(trips(insertAndThrice(ctx -> insert.handleOrThrow(0, ADA)))).isEqualTo(5);
    assertThat(trips(insertAndThrice(ctx -> query.handleOrThrow(0, ADA)))).isEqualTo(5);
    assertThat(trips(insertAndThrice(ctx -> insert.handle(0, ADA).orElseThrow()))).isEqualTo(8);
    assertThat(trips(insertAndThrice(ctx -> query.handle(0, ADA).orElseThrow()))).isEqualTo(8);
    assertThat(trips(insertAndThrice(ctx -> idle.handle(0, ADA).orElseThrow()))).isEqualTo(2);
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void joinsDifferentStatementsWhereTheUrlAllowsIt(Database kind) {
    connect(kind, "&allowMultiQueries=true");
    var duplicate =
        mutation(
            ctx -> {
              ctx.queueWrite(INSERT, -1);
              ctx.queueWrite("select 1");
              ctx.queueWrite(INSERT, -1);
            });
    var tolerant =
        mutation(
            ctx -> {
              queue(ctx, 1);
              assertThat(duplicate.handle(0, ADA).status()).isEqualTo(Status.CONFLICT);
            });

    tolerant.handleOrThrow(0, ADA);
    assertThat(trips(mutation(ctx -> queue(ctx, 5)))).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "&allowMultiQueries=true"})
  void sendsALongRunOfOneStatementInOneTripOnMariaDb(String options) {
    connect(Database.MARIADB, options);
    var failing =
        mutation(
            ctx -> {
              ctx.queueWrite(INSERT + " ", -500);
              for (int id = -1; id >= -900; id--) {
                ctx.queueWrite(INSERT, id);
              }
            });
    var tolerant =
        mutation(
            ctx -> {
              assertThat(failing.handle(0, ADA).status()).isEqualTo(Status.CONFLICT);
              queueOneStatement(ctx, 900);
            });

    tolerant.handleOrThrow(0, ADA);
    // The driver does not wait for its prepare's answer, but the relay may count that as a trip.
    assertThat(trips(mutation(ctx -> queueOneStatement(ctx, 3_000)))).isBetween(2L, 3L);
    assertThat(trips(mutation(ctx -> queueOneStatement(ctx, 900)))).isEqualTo(2);
  }

  private void queueOneStatement(HandlerContext ctx, int times) throws SQLException {
    for (int i = 0; i < times; i++) {
      ctx.queueWrite(INSERT, ids.incrementAndGet());
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB"})
  void stopsAQueuedWriteThatWaitsForALock(Database kind) throws SQLException {
    connect(kind, "");
    var blocked = mutation(ctx -> ctx.queueWrite(INSERT, 1));
    mutation(this::read).handleOrThrow(0, ADA);

    try (Connection rival = TestDatabase.driver(db.url()).getConnection()) {
      rival.setAutoCommit(false);
      Sql.update(rival, INSERT, 1);
      Result<Integer> result =
          blocked.handle(0, ADA, CallOptions.defaults().withTimeout(Duration.ofMillis(300)));
      rival.rollback();

      assertThat(((Result.Failure<Integer>) result).code()).isEqualTo("DEADLINE_EXCEEDED");
    }
    assertThat(db.count("items")).isZero();
  }

  @ParameterizedTest
  @CsvSource({
    "false, DROP_REPLY, false, OUTCOME_UNKNOWN, 3",
    "true, DROP_REPLY, false, OUTCOME_UNKNOWN, 3",
    "false, DROP_REQUEST, false, OUTCOME_UNKNOWN, 0",
    "true, DROP_REQUEST, false, OUTCOME_UNKNOWN, 0",
    "false, DROP_REPLY, true, CREATED, 3",
    "true, DROP_REPLY, true, CREATED, 3",
    "false, DROP_REQUEST, true, SERVICE_UNAVAILABLE, 0",
    "true, DROP_REQUEST, true, SERVICE_UNAVAILABLE, 0",
  })
  void tellsTheTruthWhenTheTripWithTheWritesAndTheCommitIsLost(
      boolean spring, Relay.Mishap mishap, boolean keyed, Status status, long rows) {
    underSpring = spring;
    connect(Database.POSTGRESQL, "");
    var writes =
        mutation(
            ctx -> {
              queue(ctx, 3);
              relay.atNextCommit(mishap);
            });

    Result<Integer> result =
        writes.handle(0, ADA, CallOptions.defaults().withIdempotencyKey(keyed ? "k" : null));

    assertThat(result.status()).isEqualTo(status);
    assertThat(db.count("items")).isEqualTo(rows);
  }

  @Test
  void commitsAHundredThousandQueuedWritesInASmallHeap() throws Exception {
    connect(Database.POSTGRESQL, "");
    db.execute("create table notes (id int, body text)");

    Jvm.Exit exit = Jvm.run(List.of("-Xmx128m"), Import.class, db.url());

    assertThat(exit.code()).as(exit.output()).isZero();
    assertThat(db.count("notes")).isEqualTo(100_000);
  }

  /** Its writes hold 200 MB together. */
  static final class Import {
    private Import() {}

    public static void main(String[] args) {
      TestHandler.Body<Void, Void> body =
          (none, ctx) -> {
            for (int id = 0; id < 100_000; id++) {
              ctx.queueWrite("insert into notes values (?, left(?, 1))", id, "x".repeat(2_000));
            }
            return Result.ok();
          };
      try (Registry registry =
          Registry.builder().dataSource(TestDatabase.driver(args[0])).build()) {
        TestHandler.of("import", body).register(registry).handleOrThrow(null, ADA);
      }
    }
  }
}
