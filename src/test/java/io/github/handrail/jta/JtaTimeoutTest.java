package io.github.handrail.jta;

import static io.github.handrail.contract.SilentNetworkContract.OVERRUN;
import static io.github.handrail.contract.SilentNetworkContract.TIMEOUT;
import static io.github.handrail.jta.Narayana.MANAGER;
import static io.github.handrail.support.OrderDesk.insert;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import io.agroal.api.AgroalDataSource;
import io.github.handrail.CallOptions;
import io.github.handrail.Cancellation;
import io.github.handrail.HandlerOptions;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.support.Database;
import io.github.handrail.support.Relay;
import io.github.handrail.support.Signal;
import io.github.handrail.support.Sql;
import io.github.handrail.support.TestDatabase;
import io.github.handrail.support.TestHandler;
import jakarta.transaction.Synchronization;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.function.ThrowingSupplier;

/** A call's timeout also ends what the manager and the pool wait for. */
class JtaTimeoutTest {
  private static final CallOptions BRIEF = CallOptions.defaults().withTimeout(TIMEOUT);

  /** Outlasts the timeout, and the second after it at which a connection is aborted. */
  private static final String LONG_STATEMENT = "select pg_sleep(3)";

  private TestDatabase db;
  private Relay relay;
  private AgroalDataSource pool;
  private Registry registry;

  @BeforeEach
  void start() throws SQLException {
    db = Database.POSTGRESQL.open();
    db.execute("create table orders (id int primary key)");
    relay = db.relay();
    pool = Narayana.pool(relay.url());
    registry =
        Registry.builder().dataSource(pool).transactions(JtaTransactions.of(MANAGER, pool)).build();
    // Opens the connection, so that a slow login takes none of a test's timeout.
    insertAnd(() -> Result.conflict(), CallOptions.defaults());
  }

  @AfterEach
  void stop() {
    if (db != null) {
      relay.close();
      registry.close();
      pool.close();
      db.close();
    }
  }

  @Test
  void aSilentCommitIsUnknown() {
    assertThat(codeWithSilenceBefore(Result.ok())).isEqualTo("OUTCOME_UNKNOWN");
  }

  @Test
  void aSilentRollbackKeepsTheFailure() {
    assertThat(codeWithSilenceBefore(Result.conflict())).isEqualTo("CONFLICT");
  }

  @Test
  void aSilentChangeOfIsolationEnds() {
    var strict =
        TestHandler.<Integer, Void>of("Strict", (id, ctx) -> Result.ok())
            .options(HandlerOptions.mutation().withIsolation(Connection.TRANSACTION_SERIALIZABLE))
            .register(registry);
    relay.goSilent();

    assertThat(codeInTime(() -> strict.handle(1, RequestContext.anonymous(), BRIEF)))
        .isEqualTo("DEADLINE_EXCEEDED");
  }

  @Test
  void theWaitForThePoolEnds() throws SQLException {
    List<Connection> all = new ArrayList<>();
    while (all.size() < pool.getConfiguration().connectionPoolConfiguration().maxSize()) {
      all.add(pool.getConnection());
    }

    assertThat(codeInTime(() -> insertAnd(Result::ok, BRIEF))).isEqualTo("DEADLINE_EXCEEDED");

    for (Connection each : all) {
      each.close();
    }
  }

  @Test
  void aCancellationLeavesTheCommitAlone() {
    var cancellation = Cancellation.create();
    Executable flush =
        () -> {
          cancellation.cancel();
          runLongStatement();
        };

    Result<Void> result =
        insertAnd(
            () -> succeedWith(flush, () -> {}),
            CallOptions.defaults().withCancellation(cancellation));

    assertThat(result.isSuccess()).isTrue();
    assertThat(db.count("orders")).isEqualTo(1);
  }

  @Test
  void aConnectionThatIsBackInThePoolIsNotAborted() {
    var ranToItsEnd = new Signal();
    Executable nextBorrower =
        () -> {
          runLongStatement();
          ranToItsEnd.fire();
        };
    Executable slowListener =
        () -> assertTimeoutPreemptively(Signal.PATIENCE, nextBorrower); // On another thread.

    assertThat(insertAnd(() -> succeedWith(() -> {}, slowListener), BRIEF).isSuccess()).isTrue();

    assertThat(ranToItsEnd.hasFired()).isTrue();
    assertThat(pool.getMetrics().creationCount()).isEqualTo(1);
  }

  private String codeWithSilenceBefore(Result<Void> answer) {
    Callable<Result<Void>> silence =
        () -> {
          if (answer.isSuccess()) {
            return succeedWith(relay::goSilent, () -> {});
          }
          relay.goSilent();
          return answer;
        };
    String code = codeInTime(() -> insertAnd(silence, BRIEF));
    assertThat(db.count("orders")).isZero();
    relay.cutAll();
    relay.endSilence();
    assertThat(insertAnd(Result::ok, CallOptions.defaults()).isSuccess()).isTrue();
    return code;
  }

  private static String codeInTime(ThrowingSupplier<Result<Void>> call) {
    Result<Void> result = assertTimeoutPreemptively(TIMEOUT.plus(OVERRUN), call);
    return ((Result.Failure<Void>) result).code();
  }

  private Result<Void> insertAnd(Callable<Result<Void>> then, CallOptions options) {
    return TestHandler.<Integer, Void>of(
            "Insert" + registry.operations().size(),
            (id, ctx) -> {
              insert(ctx.connection(), id);
              return then.call();
            })
        .register(registry)
        .handle(1, RequestContext.anonymous(), options);
  }

  private void runLongStatement() throws SQLException {
    try (Connection connection = pool.getConnection()) {
      Sql.update(connection, LONG_STATEMENT);
    }
  }

  /** Registers work for the manager to run around the commit, as JPA does. */
  private static Result<Void> succeedWith(Executable before, Executable after) throws Exception {
    MANAGER
        .getTransaction()
        .registerSynchronization(
            new Synchronization() {
              @Override
              public void beforeCompletion() {
                assertDoesNotThrow(before);
              }

              @Override
              public void afterCompletion(int status) {
                assertDoesNotThrow(after);
              }
            });
    return Result.ok();
  }
}
