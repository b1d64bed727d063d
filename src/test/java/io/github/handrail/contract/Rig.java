package io.github.handrail.contract;

import static io.github.handrail.contract.Rig.assertFailure;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.github.handrail.CallOptions;
import io.github.handrail.HandlerContext;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.Status;
import io.github.handrail.support.Database;
import io.github.handrail.support.Faults;
import io.github.handrail.support.Relay;
import io.github.handrail.support.Signal;
import io.github.handrail.support.Sql;
import io.github.handrail.support.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import javax.sql.DataSource;
import org.junit.jupiter.api.function.Executable;

/**
 * One test's pool and registry, which start on first use. A handler's input is an id. Most insert
 * it into {@code items} and record it in their hook, so that rows and hooks can be compared.
 */
public final class Rig implements AutoCloseable {
  /** One step of a handler. */
  public interface Work {
    void run(HandlerContext ctx) throws Exception;
  }

  /** A registered handler. */
  public interface Op {
    Result<Void> call(int id, CallOptions options);

    default Result<Void> call(int id) {
      return call(id, CallOptions.defaults());
    }
  }

  static final RequestContext REQUEST = RequestContext.builder().userId("u1").build();

  /** Breaks the primary key of {@code accounts}. */
  static final String DUPLICATE = "insert into accounts values (1, 0)";

  /** Keeps a slow machine from adding to the log. */
  static final CallOptions NEVER_SLOW =
      CallOptions.defaults()
          .withSlowThreshold(Duration.ofDays(1))
          .withCriticalThreshold(Duration.ofDays(1));

  final TestDatabase db;

  /** Registry settings, which take effect until the first handler is registered. */
  final Registry.Builder builder = Registry.builder();

  final Stack stack;
  private final Queue<Integer> hooks = new ConcurrentLinkedQueue<>();
  private final AtomicInteger names = new AtomicInteger();
  private Consumer<HikariConfig> poolSettings;
  private UnaryOperator<DataSource> abovePool = UnaryOperator.identity();
  private HikariDataSource pool;
  private Registry registry;

  Rig(TestDatabase db, boolean poolAutoCommit, Stack stack) {
    this.db = db;
    this.stack = stack;
    poolSettings =
        config -> {
          config.setAutoCommit(poolAutoCommit);
          config.setInitializationFailTimeout(-1);
        };
    db.execute("delete from items", "delete from people", "update accounts set balance = 0");
  }

  static void createTables(TestDatabase db) {
    db.execute(
        "create table items (id int primary key)",
        "create table accounts (id int primary key, balance int not null)",
        "insert into accounts values (1, 0), (2, 0)",
        """
        create table people (
          email varchar(10) not null, age int, account int,
          constraint people_email unique (email),
          constraint people_age check (age >= 0),
          constraint people_account foreign key (account) references accounts (id))""");
  }

  Database kind() {
    return db.kind();
  }

  void configurePool(Consumer<HikariConfig> settings) {
    assertThat(pool).as("a pool that has already started").isNull();
    poolSettings = poolSettings.andThen(settings);
  }

  /** With one connection, a second borrower on the same thread fails and a leak shows at once. */
  void usePoolOfOne() {
    configurePool(config -> config.setMaximumPoolSize(1));
  }

  /** Leaves each thread no more connections than a hook needs to hold one and call a handler. */
  void usePoolWithNoSpare(int threads) {
    configurePool(
        config -> config.setMaximumPoolSize(stack.sharesAHeldConnection() ? 1 : threads + 1));
  }

  Relay useRelay() {
    Relay relay = db.relay();
    configurePool(config -> config.setDataSource(relay.dataSource()));
    return relay;
  }

  Faults faultsBeneathPool() {
    var faults = new Faults();
    configurePool(config -> config.setDataSource(faults.wrap(config.getDataSource())));
    return faults;
  }

  Faults faultsAbovePool() {
    var faults = new Faults();
    abovePool = faults::wrap;
    return faults;
  }

  /** Gives the registry this in place of the pool. */
  void useDataSource(DataSource source) {
    abovePool = unused -> source;
  }

  synchronized HikariDataSource pool() {
    if (pool == null) {
      pool = db.pool(poolSettings);
    }
    return pool;
  }

  int borrowedConnections() {
    return pool().getHikariPoolMXBean().getActiveConnections();
  }

  /** Borrows from a pool of one and commits, which would publish any work left pending. */
  void commitAsTheNextBorrower() throws SQLException {
    try (Connection next = pool().getConnection()) {
      next.setAutoCommit(false);
      Sql.update(next, "delete from people");
      next.commit();
    }
  }

  synchronized Registry registry() {
    if (registry == null) {
      stack.connect(builder, abovePool.apply(pool()));
      registry = builder.build();
    }
    return registry;
  }

  /** Starts to describe a handler. */
  Draft handler() {
    return new Draft(this, "handler" + names.incrementAndGet());
  }

  void insert(HandlerContext ctx, int id) throws SQLException {
    update(ctx, "insert into items values (" + id + ")");
  }

  void update(HandlerContext ctx, String sql) throws SQLException {
    stack.update(ctx, sql);
  }

  List<Long> query(HandlerContext ctx, String sql) throws SQLException {
    return stack.query(ctx, sql);
  }

  /** Runs work and ignores whatever it throws, as a careless handler would. */
  static void swallow(Executable work) {
    try {
      work.execute();
    } catch (Throwable ignored) {
      // The point is what the pipeline makes of it.
    }
  }

  void recordHook(int id) {
    hooks.add(id);
  }

  /** The committed ids, in order. */
  List<Integer> rows() {
    return db.longs("select id from items order by id").stream().map(Long::intValue).toList();
  }

  /** The ids whose hooks have run, in order, once none is pending. */
  List<Integer> hooks() {
    assertThat(registry().awaitHooks(Signal.PATIENCE)).as("hooks finished").isTrue();
    return hooks.stream().sorted().toList();
  }

  /** Forgets the rows and hooks so far. */
  void clear() {
    hooks().forEach(hooks::remove);
    db.execute("delete from items");
  }

  /** Asserts that exactly these ids are committed, and that each had its hook once. */
  void assertRowsAndHooks(Integer... ids) {
    assertThat(hooks()).as("hooks").containsExactly(ids);
    assertThat(rows()).as("rows").containsExactly(ids);
  }

  void assertCommitted(Result<?> result, Integer... ids) {
    assertSuccess(result);
    assertRowsAndHooks(ids);
  }

  /** Asserts a failure with this code that left no row and ran no hook. */
  Result.Failure<?> assertRolledBack(Result<?> result, String code) {
    Result.Failure<?> failure = assertFailure(result, code);
    assertRowsAndHooks();
    return failure;
  }

  /** Asserts a retryable {@code SERVICE_UNAVAILABLE} that left no row and ran no hook. */
  void assertUnavailable(Result<?> result, String code) {
    assertThat(assertRolledBack(result, code).retryable()).as("retryable").isTrue();
    assertThat(result.status()).isEqualTo(Status.SERVICE_UNAVAILABLE);
  }

  /** Asserts an unknown outcome that ran no hook, while these rows were in fact committed. */
  void assertUnknown(Result<?> result, Integer... ids) {
    assertThat(assertFailure(result, "OUTCOME_UNKNOWN").retryable()).as("retryable").isFalse();
    assertThat(result.status()).isEqualTo(Status.OUTCOME_UNKNOWN);
    assertThat(hooks()).as("hooks").isEmpty();
    assertThat(rows()).as("rows").containsExactly(ids);
  }

  /** For a call that can end either way: these rows and hooks after a success, else none. */
  void assertAllOrNothing(Result<?> result, Integer... ids) {

    assertRowsAndHooks(result.isSuccess() ? ids : new Integer[0]);
  }

  /** Asserts that the call was refused as misuse, and left no row and ran no hook. */
  void assertRefused(Result<?> result, String messagePart) {
    assertMisuse(result, messagePart);
    assertRowsAndHooks();
  }

  static void assertMisuse(Result<?> result, String messagePart) {
    Result.Failure<?> failure = assertFailure(result, "UNHANDLED_EXCEPTION");

    assertThat(failure.message()).containsIgnoringCase(messagePart);
  }

  static void assertSuccess(Result<?> result) {
    if (result instanceof Result.Failure<?> failure) {
      throw new AssertionError("Expected a success, got " + failure, failure.cause().orElse(null));
    }
  }

  static Result.Failure<?> assertFailure(Result<?> result, String code) {
    assertThat(result).isInstanceOf(Result.Failure.class);
    var failure = (Result.Failure<?>) result;
    assertThat(failure.code()).as("%s from %s", failure, failure.cause()).isEqualTo(code);
    return failure;
  }

  /** Every test ends with a check that no connection leaked. */
  @Override
  public void close() {
    if (registry != null) {
      registry.close();
    }
    if (pool != null) {
      int leaked = borrowedConnections();
      pool.close();
      assertThat(leaked).as("leaked connections").isZero();
    }
  }
}
