package io.github.handrail.contract;

import static io.github.handrail.contract.Rig.assertSuccess;
import static io.github.handrail.contract.Rig.swallow;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Named.named;

import io.github.handrail.HandlerOptions;
import io.github.handrail.Result;
import io.github.handrail.contract.Rig.Op;
import io.github.handrail.contract.Rig.Work;
import io.github.handrail.support.Faults;
import io.github.handrail.support.Signal;
import io.github.handrail.support.Sql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The connection that a handler gets cannot end the transaction or outlive the call. */
public interface GuardContract {
  /** A way to get from one connection to another that ought to be the same. */
  interface Route {
    Connection from(Connection connection) throws SQLException;
  }

  @Test
  default void ignoresClosingTheConnection(Rig rig) {
    Result<Void> result =
        rig.handler()
            .insertsId()
            .does(
                ctx -> {
                  Connection connection = ctx.connection();
                  connection.close();
                  Sql.update(connection, "insert into items values (2)");
                })
            .call(1);

    assertSuccess(result);
    assertThat(rig.rows()).containsExactly(1, 2);
  }

  static Stream<Named<Work>> endings() {
    return Stream.of(
        named("commit", ctx -> ctx.connection().commit()),
        named("rollback", ctx -> ctx.connection().rollback()),
        named("auto-commit", ctx -> ctx.connection().setAutoCommit(true)),
        named(
            "isolation",
            ctx ->
                ctx.connection().setTransactionIsolation(Connection.TRANSACTION_READ_UNCOMMITTED)));
  }

  @ParameterizedTest
  @MethodSource("endings")
  default void failsTheCallThatTriesToEndItsTransactionEvenIfItCatchesTheRefusal(
      Work ending, Rig rig) {
    rig.assertRefused(
        rig.handler().insertsId().does(ctx -> swallow(() -> ending.run(ctx))).call(1),
        "owns this transaction");
  }

  @Test
  default void allowsSettingsThatChangeNothing(Rig rig) {
    Op op =
        rig.handler()
            .insertsId()
            .returns(
                (id, ctx) -> {
                  Connection connection = ctx.connection();
                  assertThat(connection.getAutoCommit()).isFalse();
                  connection.setAutoCommit(false);
                  connection.setTransactionIsolation(connection.getTransactionIsolation());
                  return id == 1 ? Result.conflict() : Result.ok();
                })
            .register();

    rig.assertRolledBack(op.call(1), "CONFLICT");
    rig.assertCommitted(op.call(2), 2);
  }

  static Stream<Named<Route>> routes() {
    return Stream.of(
        named("unwrap", c -> c.unwrap(Connection.class)),
        named("statement", c -> c.createStatement().getConnection()),
        named(
            "unwrapped statement",
            c -> c.createStatement().unwrap(Statement.class).getConnection()),
        named(
            "result set",
            c ->
                c.prepareStatement("select id from items")
                    .executeQuery()
                    .getStatement()
                    .getConnection()),
        named("metadata", c -> c.getMetaData().getConnection()),
        named(
            "metadata rows",
            c -> {
              Statement statement = c.getMetaData().getTableTypes().getStatement();
              return statement == null ? c : statement.getConnection();
            }));
  }

  @ParameterizedTest
  @MethodSource("routes")
  default void leadsEveryStandardRouteBackToTheGuardedConnection(Route route, Rig rig) {
    rig.assertRefused(
        rig.handler().insertsId().does(ctx -> route.from(ctx.connection()).commit()).call(1),
        "commit");
  }

  @Test
  default void refusesOtherThreads(Rig rig) {
    Result<Void> result =
        rig.handler()
            .insertsId()
            .does(
                ctx -> {
                  Connection connection = ctx.connection();
                  PreparedStatement statement =
                      connection.prepareStatement("insert into items values (2)");
                  for (Callable<?> use :
                      List.<Callable<?>>of(
                          connection::createStatement, statement::execute, ctx::connection)) {
                    assertThatThrownBy(Background.start(use)::join).hasMessageContaining("thread");
                  }
                })
            .call(1);

    rig.assertRefused(result, "thread");
  }

  @Test
  default void refusesUseAfterTheCallEvenInsideTheNextOne(Rig rig) {
    rig.usePoolOfOne();
    List<Callable<?>> uses = new ArrayList<>();
    assertSuccess(
        rig.handler()
            .insertsId()
            .does(
                ctx -> {
                  Connection connection = ctx.connection();
                  uses.add(ctx::connection);
                  uses.add(() -> Sql.update(connection, "insert into items values (8)"));
                  uses.add(connection.prepareStatement("insert into items values (9)")::execute);
                  uses.add(
                      connection.prepareStatement("select id from accounts").executeQuery()::next);
                })
            .call(1));
    Runnable allAreRefused =
        () -> uses.forEach(use -> assertThatThrownBy(use::call).hasMessageContaining("call"));

    allAreRefused.run();
    Result<Void> next = rig.handler().insertsId().does(ctx -> allAreRefused.run()).call(2);

    rig.assertCommitted(next, 1, 2);
  }

  @Test
  default void keepsALateStatementCancelFromTheNextCall(Rig rig) {
    Faults jdbc = rig.faultsBeneathPool();
    var kept = new AtomicReference<Statement>();
    assertSuccess(
        rig.handler()
            .insertsId()
            .does(ctx -> kept.set(ctx.connection().createStatement()))
            .call(1));

    swallow(kept.get()::cancel);

    assertThat(jdbc.steps()).noneMatch(Faults.method("Statement.cancel"));
  }

  @Test
  default void rollsBackWhenABatchFailsAndTheHandlerIgnoresIt(Rig rig) {
    Result<Void> result =
        rig.handler()
            .insertsId()
            .does(
                ctx -> {
                  try (var batch =
                      ctx.connection().prepareStatement("insert into items values (?)")) {
                    for (int id : List.of(2, 1, 3)) {
                      batch.setInt(1, id);
                      batch.addBatch();
                    }
                    swallow(() -> batch.executeBatch());
                  }
                })
            .call(1);

    rig.assertRolledBack(result, "UNIQUE_VIOLATION");
  }

  @Test
  default void rollsBackWhenAQueryFailsHalfwayAndTheHandlerIgnoresIt(Rig rig) {
    // Overflows at the last row, which a streaming driver meets only in next().
    String sql =
        "select abs(-9223372036854775807 + (49 - "
            + Dialect.signedX(rig.kind())
            + ")) from "
            + Dialect.series(rig.kind(), 50);
    var thrown = new AtomicReference<Throwable>();

    Result<Void> result =
        rig.handler()
            .insertsId()
            .does(
                ctx -> {
                  Statement statement = ctx.connection().createStatement();
                  statement.setFetchSize(5);
                  thrown.set(
                      catchThrowable(
                          () -> {
                            ResultSet rows = statement.executeQuery(sql);
                            while (rows.next()) {
                              rows.getLong(1);
                            }
                          }));
                })
            .call(1);

    assertThat(thrown.get()).hasMessageFindingMatch("out of range|overflow");
    assertThat(result.isSuccess()).isFalse();
    rig.assertRowsAndHooks();
  }

  @Test
  default void commitsAfterACaughtErrorThatNeverReachedTheDatabase(Rig rig) {
    Result<Void> result =
        rig.handler()
            .insertsId()
            .does(
                ctx -> {
                  try (ResultSet rows =
                      ctx.connection().createStatement().executeQuery("select id from items")) {
                    assertThatThrownBy(() -> rows.findColumn("missing"))
                        .isInstanceOf(SQLException.class);
                  }
                })
            .call(1);

    rig.assertCommitted(result, 1);
  }

  @Test
  default void commitsAndRollsBackWithAResultSetLeftOpen(Rig rig) {
    rig.usePoolOfOne();
    Op op =
        rig.handler()
            .insertsId()
            .returns(
                (id, ctx) -> {
                  Statement statement = ctx.connection().createStatement();
                  statement.setFetchSize(1);
                  assertThat(statement.executeQuery("select id from accounts").next()).isTrue();
                  return id == 1 ? Result.conflict() : Result.ok();
                })
            .register();

    rig.assertRolledBack(op.call(1), "CONFLICT");
    rig.assertCommitted(op.call(2), 2);
  }

  static Stream<Named<Function<Rig, Op>>> meddlers() {
    HandlerOptions strict =
        HandlerOptions.mutation().withIsolation(Connection.TRANSACTION_SERIALIZABLE);
    Work readOnly = ctx -> swallow(() -> ctx.connection().setReadOnly(true));
    return Stream.of(
        named("a mutation", rig -> rig.handler().insertsId().register()),
        named(
            "a failure",
            rig -> rig.handler().insertsId().returns((id, ctx) -> Result.conflict()).register()),
        named("an isolation level", rig -> rig.handler().insertsId().options(strict).register()),
        named(
            "a timeout",
            rig ->
                rig.handler()
                    .insertsId()
                    .options(HandlerOptions.mutation().withTimeout(Signal.PATIENCE))
                    .register()),
        named(
            "a query",
            rig ->
                rig.handler().options(HandlerOptions.query()).does(Dialect.read(rig)).register()),
        named(
            "a handler's read-only flag",
            rig -> rig.handler().options(HandlerOptions.mutation()).does(readOnly).register()),
        named(
            "a handler's query timeout",
            rig ->
                rig.handler()
                    .insertsId()
                    .does(ctx -> ctx.connection().createStatement().setQueryTimeout(99))
                    .register()),
        named(
            "a non-transactional handler",
            rig ->
                rig.handler()
                    .options(HandlerOptions.nonTransactional())
                    .does(readOnly)
                    .register()));
  }

  /** Looks just before the return to the pool, because HikariCP repairs what other pools do not. */
  @ParameterizedTest
  @MethodSource("meddlers")
  default void returnsTheConnectionAsThePoolLentIt(Function<Rig, Op> meddler, Rig rig) {
    Faults jdbc = rig.faultsAbovePool();
    Op op = meddler.apply(rig);
    List<List<Object>> settings = new ArrayList<>();
    jdbc.after(
        Faults.method("DataSource.getConnection"),
        () -> settings.add(settings(jdbc.lastConnection())));
    jdbc.before(
        Faults.method("Connection.close"), () -> settings.add(settings(jdbc.lastConnection())));

    op.call(1);

    assertThat(settings).hasSize(2).last().isEqualTo(settings.get(0));
  }

  private static List<Object> settings(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      return List.of(
          connection.getAutoCommit(),
          connection.isReadOnly(),
          connection.getTransactionIsolation(),
          statement.getQueryTimeout());
    }
  }
}
