package io.github.handrail.jta;

import static io.github.handrail.jta.Narayana.MANAGER;
import static io.github.handrail.support.OrderDesk.insert;
import static io.github.handrail.support.OrderDesk.key;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.agroal.api.AgroalDataSource;
import io.github.handrail.BaseHandler;
import io.github.handrail.HandlerContext;
import io.github.handrail.HandlerOptions;
import io.github.handrail.IdempotencyOptions;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.Status;
import io.github.handrail.support.Database;
import io.github.handrail.support.Faults;
import io.github.handrail.support.Relay;
import io.github.handrail.support.Sql;
import io.github.handrail.support.TestDatabase;
import io.github.handrail.support.TestHandler;
import jakarta.transaction.RollbackException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.jdbc.datasource.DelegatingDataSource;

/** Under Narayana and Agroal, results agree with the rows and the hooks. */
@ParameterizedClass
@EnumSource(names = {"H2", "POSTGRESQL"})
class JtaTransactionsTest {
  private static final RequestContext USER = RequestContext.builder().userId("ann").build();

  private final Database kind;
  private final List<Long> hooks = new CopyOnWriteArrayList<>();
  private TestDatabase db;
  private Relay relay;
  private AgroalDataSource pool;
  private Registry registry;
  private BaseHandler<Integer, Integer> place;
  private int handlers;

  JtaTransactionsTest(Database kind) {
    this.kind = kind;
  }

  @BeforeEach
  void start() throws SQLException {
    db = kind.open();
    db.execute("create table orders (id int primary key)");
    relay = kind.isServer() ? db.relay() : null;
    pool = Narayana.pool(relay != null ? relay.url() : db.url());
    registry = registryOn(pool);
    place = mutation(this::placeOrder);
  }

  @AfterEach
  void leavesNothingOpen() throws Exception {
    if (db == null) {
      return;
    }
    try {
      assertThat(MANAGER.suspend()).isNull();
      registry.close();
      assertThat(pool.getMetrics().activeCount()).isZero();
    } finally {
      pool.close();
      db.close();
    }
  }

  @Test
  void aRepositoryCommitsWithTheHandler() {
    var both =
        mutation(
            (id, ctx) -> {
              save(id);
              return place.handle(id + 1, USER);
            });

    assertThat(success(both.handle(1, USER)).provisional()).isFalse();

    assertThat(rows()).containsExactly(1L, 2L);
    assertThat(hooks()).containsExactlyInAnyOrder(1L, 2L);
  }

  @Test
  void aRepositoryRollsBackWithTheHandler() {
    var failing =
        mutation(
            (id, ctx) -> {
              save(id);
              return Result.forbidden();
            });

    assertThat(failing.handle(1, USER).status()).isEqualTo(Status.FORBIDDEN);

    assertThat(rows()).isEmpty();
    assertThat(hooks()).isEmpty();
  }

  @Test
  void aRollbackOnlyMarkFailsTheCall() {
    var marking =
        mutation(
            (id, ctx) -> {
              save(id);
              MANAGER.setRollbackOnly();
              return Result.ok(id);
            });

    assertThat(marking.handle(1, USER).status()).isEqualTo(Status.UNHANDLED_EXCEPTION);

    assertThat(rows()).isEmpty();
    assertThat(hooks()).isEmpty();
  }

  @Test
  void anErrorThatARepositorySwallowedGivesATrueResult() {
    var careless =
        mutation(
            (id, ctx) -> {
              save(id);
              assertThatThrownBy(() -> save(id)).isInstanceOf(SQLException.class);
              return Result.ok(id);
            });

    boolean succeeded = careless.handle(1, USER).isSuccess();

    assertThat(succeeded).isEqualTo(kind == Database.H2);
    assertThat(rows()).hasSize(succeeded ? 1 : 0).isEqualTo(hooks());
  }

  @Test
  void aNestedFailureFailsItsCaller() {
    var failing = mutation((id, ctx) -> Result.forbidden());
    var outer =
        mutation(
            (id, ctx) -> {
              save(id);
              assertThat(failing.handle(id, USER).isSuccess()).isFalse();
              return Result.ok(id);
            });

    assertThat(outer.handle(1, USER).isSuccess()).isFalse();

    assertThat(rows()).isEmpty();
    assertThat(hooks()).isEmpty();
  }

  @Test
  void aQueryCommitsNothing() {
    var query = handler(HandlerOptions.query(), (id, ctx) -> Result.ok(save(id)));

    assertThat(query.handle(1, USER).isSuccess()).isTrue();

    assertThat(rows()).isEmpty();
    assertThat(hooks()).isEmpty();
  }

  @Test
  void theIsolationLevelIsTheHandlers() {
    int level = Connection.TRANSACTION_SERIALIZABLE;
    var strict =
        handler(
            HandlerOptions.mutation().withIsolation(level),
            (id, ctx) -> Result.ok(ctx.connection().getTransactionIsolation()));

    assertThat(strict.handle(1, USER).orElseThrow()).isEqualTo(level);
  }

  @Test
  void aKeyIsReplayedAndCannotBeReused() {
    assertThat(success(place.handle(1, USER, key("a"))).replayed()).isFalse();
    assertThat(success(place.handle(1, USER, key("a"))).replayed()).isTrue();
    assertThat(place.handle(2, USER, key("a")).status()).isEqualTo(Status.UNPROCESSABLE);

    assertThat(rows()).containsExactly(1L);
    assertThat(hooks()).containsExactly(1L);
  }

  @Test
  void aCommitThatIsRefusedIsAFailure() {
    assumeTrue(kind == Database.POSTGRESQL);
    db.execute("create table late (id int unique deferrable initially deferred)");
    var twice =
        mutation(
            (id, ctx) ->
                Result.ok(Sql.update(ctx.connection(), "insert into late values (1), (1)")));

    assertThat(twice.handle(1, USER).status()).isEqualTo(Status.CONFLICT);

    assertThat(rows()).isEmpty();
    assertThat(hooks()).isEmpty();
  }

  @Test
  void aCommitWithNoAnswerIsUnknown() {
    assumeTrue(kind.isServer());
    relay.atNextCommit(Relay.Mishap.DROP_REPLY);

    assertThat(place.handle(1, USER).status()).isEqualTo(Status.OUTCOME_UNKNOWN);

    assertThat(rows()).containsExactly(1L);
    assertThat(hooks()).isEmpty();
  }

  @Test
  void aKeySettlesACommitWithNoAnswer() {
    assumeTrue(kind.isServer());
    var unlucky =
        mutation(
            (id, ctx) -> {
              relay.atNextCommit(Relay.Mishap.DROP_REPLY);
              return Result.ok(save(id));
            });

    assertThat(unlucky.handle(1, USER, key("a")).isSuccess()).isTrue();

    assertThat(rows()).containsExactly(1L);
    assertThat(hooks()).containsExactly(1L);
  }

  @Test
  void theManagersTimeoutFailsTheCall() throws Exception {
    var slow = mutation(this::outlastTheTransaction);
    MANAGER.setTransactionTimeout(1);
    try {
      assertThat(slow.handle(1, USER).isSuccess()).isFalse();
      MANAGER.begin();
      assertThat(slow.handle(2, USER).isSuccess()).isFalse();
      MANAGER.rollback();
    } finally {
      MANAGER.setTransactionTimeout(0);
    }

    assertThat(rows()).isEmpty();
    assertThat(hooks()).isEmpty();
  }

  /** Looks just before each return to the pool, because only newer versions of Agroal reset it. */
  @Test
  void aReplayLeavesNoNetworkTimeoutOnAnyConnection() {
    List<Integer> timeouts = new ArrayList<>();
    try (Registry other = registryOn(notingTimeoutAtClose(timeouts))) {
      var handler = TestHandler.of("Place", this::placeOrder).register(other);
      assertThat(handler.handle(1, USER, key("a")).isSuccess()).isTrue();
      timeouts.clear();

      assertThat(success(handler.handle(1, USER, key("a"))).replayed()).isTrue();
    }

    assertThat(timeouts).hasSizeGreaterThan(1).containsOnly(0);
  }

  /** Leaves out the purge, which borrows on a thread of its own. */
  private DataSource notingTimeoutAtClose(List<Integer> timeouts) {
    Thread caller = Thread.currentThread();
    return new DelegatingDataSource(pool) {
      @Override
      public Connection getConnection() throws SQLException {
        var jdbc = new Faults();
        jdbc.before(
            Faults.method("Connection.close").and(step -> Thread.currentThread().equals(caller)),
            () -> timeouts.add(jdbc.lastConnection().getNetworkTimeout()));
        return jdbc.wrap(pool).getConnection();
      }
    };
  }

  @Test
  void joinedCallsWaitForTheCallersCommit() throws Exception {
    var count =
        handler(
            HandlerOptions.query(),
            (id, ctx) -> Result.ok(Sql.longs(ctx.connection(), "select id from orders").size()));
    MANAGER.begin();
    save(1);
    assertThat(success(place.handle(2, USER)).provisional()).isTrue();
    assertThat(count.handle(0, USER).orElseThrow()).isEqualTo(2);
    assertThat(place.handle(3, USER).isSuccess()).isTrue();
    assertThat(db.count("orders")).isZero();
    assertThat(hooks).isEmpty();
    MANAGER.commit();

    assertThat(rows()).containsExactly(1L, 2L, 3L);
    assertThat(hooks()).containsExactlyInAnyOrder(2L, 3L);
  }

  @Test
  void theCallersRollbackTakesTheHookAndTheKey() throws Exception {
    assertThat(place.handle(1, USER, key("a")).isSuccess()).isTrue();
    MANAGER.begin();
    save(2);
    assertThat(place.handle(3, USER, key("b")).isSuccess()).isTrue();
    MANAGER.rollback();

    assertThat(rows()).containsExactly(1L);
    assertThat(hooks()).containsExactly(1L);
    assertThat(success(place.handle(3, USER, key("b"))).replayed()).isFalse();
  }

  @Test
  void aJoinedReplayIsRefused() throws Exception {
    assertThat(place.handle(1, USER, key("a")).isSuccess()).isTrue();
    MANAGER.begin();
    save(2);
    assertRefused(place.handle(1, USER, key("a")), "was replayed in its caller's transaction");
    assertThatThrownBy(MANAGER::commit).isInstanceOf(RollbackException.class);

    assertThat(rows()).containsExactly(1L);
    assertThat(hooks()).containsExactly(1L);
  }

  @Test
  void aJoinedFailureKeepsTheCallerFromCommitting() throws Exception {
    MANAGER.begin();
    assertThat(place.handle(1, USER).isSuccess()).isTrue();
    assertThat(place.handle(1, USER).status()).isEqualTo(Status.CONFLICT);
    assertRefused(place.handle(2, USER), "can only roll back");
    assertThatThrownBy(MANAGER::commit).isInstanceOf(RollbackException.class);

    assertThat(rows()).isEmpty();
    assertThat(hooks()).isEmpty();
  }

  @Test
  void noHookFollowsTheCallersSilentRollback() throws Exception {
    assumeTrue(kind == Database.POSTGRESQL);
    MANAGER.begin();
    assertThat(place.handle(1, USER).isSuccess()).isTrue();
    assertThatThrownBy(() -> save(1)).isInstanceOf(SQLException.class);
    MANAGER.commit();

    assertThat(rows()).isEmpty();
    assertThat(hooks()).isEmpty();
  }

  @Test
  void whatMustCommitByItselfIsRefusedInsideATransaction() throws Exception {
    var own = handler(HandlerOptions.mutation().withOwnTransactionRequired(true), this::placeOrder);
    var command = handler(HandlerOptions.nonTransactional(), this::placeOrder);
    MANAGER.begin();
    save(1);
    assertRefused(own.handle(2, USER), "NOT_SUPPORTED");
    assertRefused(command.handle(3, USER), "NOT_SUPPORTED");
    MANAGER.commit();

    assertThat(rows()).containsExactly(1L);
    assertThat(hooks()).isEmpty();
  }

  @Test
  void aPoolThatDoesNotEnlistIsRefused() {
    try (Registry other = registryOn(db.pool())) {
      var handler = TestHandler.of("Place", this::placeOrder).register(other);

      assertRefused(handler.handle(1, USER), "does not enlist");
    }
    assertThat(rows()).isEmpty();
    assertThat(hooks()).isEmpty();
  }

  private static Registry registryOn(DataSource dataSource) {
    return Registry.builder()
        .dataSource(dataSource)
        .transactions(JtaTransactions.of(MANAGER, dataSource))
        .idempotency(IdempotencyOptions.defaults().withCreateTable(true))
        .build();
  }

  private Result<Integer> placeOrder(Integer id, HandlerContext ctx) throws SQLException {
    insert(ctx.connection(), id);
    return Result.ok(id);
  }

  private Result<Integer> outlastTheTransaction(Integer id, HandlerContext ctx) throws Exception {
    insert(ctx.connection(), id);
    while (MANAGER.getStatus() != jakarta.transaction.Status.STATUS_ROLLEDBACK) {
      Thread.sleep(20);
    }
    return Result.ok(id);
  }

  /** Writes as a repository does, on a connection straight from the pool. */
  private int save(int id) throws SQLException {
    try (Connection connection = pool.getConnection()) {
      insert(connection, id);
    }
    return id;
  }

  private BaseHandler<Integer, Integer> mutation(TestHandler.Body<Integer, Integer> body) {
    return TestHandler.of("Mutation" + handlers++, body)
        .afterCommit((receipt, ctx) -> hooks.add((long) receipt.input()))
        .register(registry);
  }

  private BaseHandler<Integer, Integer> handler(
      HandlerOptions options, TestHandler.Body<Integer, Integer> body) {
    return TestHandler.of("Handler" + handlers++, body).options(options).register(registry);
  }

  private List<Long> rows() {
    return db.longs("select id from orders order by id");
  }

  /** The inputs of the hooks that ran. */
  private List<Long> hooks() {
    assertThat(registry.awaitHooks(Duration.ofSeconds(10))).isTrue();
    return hooks;
  }

  private static Result.Success<Integer> success(Result<Integer> result) {
    result.orElseThrow();
    return (Result.Success<Integer>) result;
  }

  private static void assertRefused(Result<Integer> result, String advice) {
    assertThat(((Result.Failure<Integer>) result).cause().orElseThrow())
        .hasMessageContaining(advice);
  }
}
