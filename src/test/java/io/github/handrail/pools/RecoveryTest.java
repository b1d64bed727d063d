package io.github.handrail.pools;

import static io.github.handrail.contract.SilentNetworkContract.OVERRUN;
import static io.github.handrail.contract.SilentNetworkContract.TIMEOUT;
import static io.github.handrail.support.OrderDesk.key;
import static io.github.handrail.support.OrderDesk.verdict;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import io.github.handrail.CallOptions;
import io.github.handrail.Registry;
import io.github.handrail.Result;
import io.github.handrail.Status;
import io.github.handrail.spring.SpringTransactions;
import io.github.handrail.support.Database;
import io.github.handrail.support.Faults;
import io.github.handrail.support.OrderDesk;
import io.github.handrail.support.Relay;
import io.github.handrail.support.Signal;
import io.github.handrail.support.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;

/** Whatever the pool, a connection that broke under one call harms no later call. */
@ParameterizedClass(name = "{0} on {1}, wrapped: {2}")
@MethodSource("setups")
class RecoveryTest {
  private static final int TROUBLED = 0;
  private static final int NEXT_CALLS = 20;
  private static final CallOptions NO_KEY = CallOptions.defaults();
  private static final List<Class<?>> DRIVER_CONNECTIONS =
      List.of(
          org.postgresql.PGConnection.class,
          org.mariadb.jdbc.Connection.class,
          com.mysql.cj.jdbc.JdbcConnection.class);

  private final Deque<AutoCloseable> cleanup = new ArrayDeque<>();
  private final Pool kind;
  private final Database database;
  private final boolean wrapped;
  private TestDatabase db;
  private Pool.Running pool;
  private OrderDesk desk;

  RecoveryTest(Pool kind, Database database, boolean wrapped) {
    this.kind = kind;
    this.database = database;
    this.wrapped = wrapped;
  }

  static List<Arguments> setups() {
    List<Arguments> setups = new ArrayList<>();
    for (Database database : Database.values()) {
      for (Pool kind : Pool.values()) {
        if (database.isServer()) {
          setups.add(Arguments.of(kind, database, false));
          setups.add(Arguments.of(kind, database, true));
        }
      }
    }
    return setups;
  }

  @BeforeEach
  void createTable() {
    db = closedLater(database.open());
    db.execute(OrderDesk.CREATE_TABLE);
  }

  @AfterEach
  void closeEverything() throws Exception {
    while (!cleanup.isEmpty()) {
      cleanup.pop().close();
    }
  }

  @Test
  void recoversFromARollbackThatFailsOnALiveConnection() throws Exception {
    var jdbc = new Faults();
    connect(closedLater(SourceDriver.register(jdbc.wrap(TestDatabase.driver(db.url())))).url());
    var refused = new Signal();
    failAfterWriting(() -> refuseEveryRollback(jdbc, refused));

    assertThat(desk.place(TROUBLED, NO_KEY).isSuccess()).isFalse();

    assertThat(refused.hasFired()).as("a rollback was refused").isTrue();
    jdbc.reset();
    assertRecovered(0);
  }

  @Test
  void recoversFromARollbackOnAConnectionThatWasCut() throws Exception {
    Relay relay = db.relay();
    connect(relay.url());
    var cut = new Signal();
    failAfterWriting(
        () -> {
          relay.cutThoseThatSent("insert into orders");
          cut.fire();
        });

    assertThat(desk.place(TROUBLED, NO_KEY).isSuccess()).isFalse();

    assertThat(cut.hasFired()).as("the connection was cut").isTrue();
    assertRecovered(0);
  }

  @Test
  void recoversFromALostCommitReply() throws Exception {
    assertThat(placeLosingTheReply(NO_KEY).status()).isEqualTo(Status.OUTCOME_UNKNOWN);

    assertRecovered(1);
  }

  @Test
  void settlesALostCommitReplyByItsKeyAndRecovers() throws Exception {
    assertThat(verdict(placeLosingTheReply(key("order")))).isEqualTo("success");

    assertThat(desk.hooked()).containsExactly(TROUBLED);
    assertRecovered(1);
  }

  @Test
  void recoversFromAnAbortThatFailsANonTransactionalHandler() throws Exception {
    connect(db.url());
    desk.next(
        (connection, id) -> {
          abortBeneathThePool(connection);
          OrderDesk.insert(connection, id);
        });

    assertThat(desk.placeWithoutTransaction(TROUBLED, NO_KEY).isSuccess()).isFalse();

    assertRecovered(0);
  }

  @Test
  void recoversFromAnAbortThatANonTransactionalHandlerNeverNotices() throws Exception {
    connect(db.url());
    desk.next(
        (connection, id) -> {
          OrderDesk.insert(connection, id);
          abortBeneathThePool(connection);
        });

    assertThat(verdict(desk.placeWithoutTransaction(TROUBLED, NO_KEY))).isEqualTo("success");

    assertRecovered(1);
  }

  @Test
  void recoversFromSilenceWhileSpringBegins() throws Exception {
    Relay relay = db.relay();
    var silenceNext = new AtomicBoolean();
    DataSource source =
        new DelegatingDataSource(startPool(relay.url())) {
          @Override
          public Connection getConnection() throws SQLException {
            Connection validated = super.getConnection();
            if (silenceNext.getAndSet(false)) {
              relay.silenceOpenConnections();
            }
            return validated;
          }
        };
    var spring = SpringTransactions.of(new JdbcTransactionManager(source), source);
    desk = closedLater(new OrderDesk(Registry.builder().dataSource(source).transactions(spring)));
    silenceNext.set(true);

    Result<Integer> result =
        assertTimeoutPreemptively(
            TIMEOUT.plus(OVERRUN), () -> desk.place(TROUBLED, NO_KEY.withTimeout(TIMEOUT)));

    assertThat(verdict(result)).isEqualTo("DEADLINE_EXCEEDED, retryable");
    relay.endSilence();
    assertRecovered(0);
  }

  private void connect(String url) throws SQLException {
    desk = closedLater(new OrderDesk(startPool(url)));
  }

  private DataSource startPool(String url) throws SQLException {
    pool = kind.start(url);
    closedLater(pool.stop());
    return wrapped ? new DelegatingDataSource(pool.source()) : pool.source();
  }

  private void failAfterWriting(Runnable trouble) {
    desk.next(
        (connection, id) -> {
          OrderDesk.insert(connection, id);
          trouble.run();
          throw new IllegalStateException("The handler failed");
        });
  }

  /** The pool's own rollback fails too, so it cannot make up for the call's. */
  private static void refuseEveryRollback(Faults jdbc, Signal refused) {
    jdbc.before(
        Faults.rollback(),
        () -> {
          refused.fire();
          refuseEveryRollback(jdbc, refused);
          throw new SQLException("The rollback failed", "HY000");
        });
  }

  private Result<Integer> placeLosingTheReply(CallOptions options) throws SQLException {
    Relay relay = db.relay();
    connect(relay.url());
    List<Relay.Trap> traps = new ArrayList<>();
    desk.next(
        (connection, id) -> {
          OrderDesk.insert(connection, id);
          traps.add(relay.atNextCommit(Relay.Mishap.DROP_REPLY));
        });
    Result<Integer> result = desk.place(TROUBLED, options);
    assertThat(traps.get(0).answered().hasFired()).as("the reply was dropped").isTrue();
    return result;
  }

  private static void abortBeneathThePool(Connection connection) throws SQLException {
    for (Class<?> type : DRIVER_CONNECTIONS) {
      if (connection.isWrapperFor(type)) {
        ((Connection) connection.unwrap(type)).abort(Runnable::run);
        return;
      }
    }
    throw new AssertionError("No known driver beneath " + connection);
  }

  private void assertRecovered(int rowsOfTheTroubledCall) {
    List<String> verdicts =
        assertTimeoutPreemptively(
            Signal.PATIENCE,
            () ->
                IntStream.rangeClosed(1, NEXT_CALLS)
                    .mapToObj(id -> verdict(desk.place(id, NO_KEY)))
                    .toList());
    assertThat(verdicts).as("the next calls").containsOnly("success");
    assertLendsAllItsConnections();
    assertThat(db.count("orders where id = " + TROUBLED)).isEqualTo(rowsOfTheTroubledCall);
    assertThat(db.count("orders where id <> " + TROUBLED)).isEqualTo(NEXT_CALLS);
  }

  /** Finds a dead connection that the calls did not happen to get, and a place lost in the pool. */
  private void assertLendsAllItsConnections() {
    assertTimeoutPreemptively(
        Signal.PATIENCE, () -> borrowAtOnce(pool.size()), "The pool has lost a place");
  }

  private void borrowAtOnce(int count) throws SQLException {
    if (count > 0) {
      try (Connection connection = pool.source().getConnection()) {
        assertThat(connection.isValid(0)).as("a pooled connection is alive").isTrue();
        borrowAtOnce(count - 1);
      }
    }
  }

  private <T extends AutoCloseable> T closedLater(T resource) {
    cleanup.push(resource);
    return resource;
  }
}
