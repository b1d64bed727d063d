package io.github.handrail.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.github.handrail.Handler;
import io.github.handrail.HandlerOptions;
import io.github.handrail.Result;
import io.github.handrail.Status;
import io.github.handrail.contract.Rig.Op;
import io.github.handrail.support.Faults;
import io.github.handrail.support.TestHandler;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A queued write behaves as it would if run directly, and so does a call with no savepoint. */
public interface QueuedWriteContract {
  String INSERT = "insert into items values (?)";
  String PERSON = "insert into people (email, age) values (?, ?)";

  @Test
  default void commitsQueuedWritesInOrderAndLetsTheHandlerReadThem(Rig rig) {
    List<Long> seen = new ArrayList<>();

    Result<Void> result =
        rig.handler()
            .does(
                ctx -> {
                  ctx.queueWrite(INSERT, 1);
                  ctx.queueWrite(INSERT, 2);
                  ctx.queueWrite("delete from items where id = ?", 1);
                  seen.addAll(rig.query(ctx, "select id from items"));
                  ctx.queueWrite(INSERT, 1);
                  ctx.queueWrite("update items set id = id + 10");
                })
            .call(0);

    Rig.assertSuccess(result);
    assertThat(seen).containsExactly(2L);
    assertThat(rig.rows()).containsExactly(11, 12);
  }

  @ParameterizedTest
  @ValueSource(strings = {" -- why?", ";", " ; -- done", " /* it's ? */", "\n"})
  default void sendsAStatementWhateverItEndsWith(String ending, Rig rig) {
    Result<Void> result =
        rig.handler()
            .does(ctx -> ctx.queueWrite(INSERT + ending, 1))
            .does(ctx -> ctx.queueWrite(INSERT + ending, 2))
            .does(ctx -> ctx.queueWrite("select id from items where id = ?", 1))
            .does(ctx -> ctx.queueWrite(INSERT, 3))
            .call(0);

    Rig.assertSuccess(result);
    assertThat(rig.rows()).containsExactly(1, 2, 3);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "insert into items select max(id) + ? from items",
        "insert into items values ((select max(i.id) + ? from items i))"
      })
  default void letsEachRepeatOfAStatementSeeTheOneBefore(String sql, Rig rig) {
    Rig.Work next = ctx -> ctx.queueWrite(sql, 1);

    Rig.assertSuccess(rig.handler().insertsId().does(next).does(next).does(next).call(1));

    assertThat(rig.rows()).containsExactly(1, 2, 3, 4);
  }

  @ParameterizedTest
  @CsvSource({"3, false, true", "3, false, false", "150, true, true", "150, true, false"})
  default void givesTheLastGeneratedIdOfARunToWhatFollows(
      int rows, boolean severalStatements, boolean queued, Rig rig) {
    assumeTrue(rig.kind().isMySqlFamily(), "Only their drivers merge a batch and lose the id");
    if (severalStatements) {
      Dialect.allowSeveralStatements(rig);
    }
    rig.db.execute("create table if not exists parents (id int auto_increment primary key, n int)");
    String child = "insert into items values (last_insert_id())";

    Result<Void> result =
        rig.handler()
            .does(
                ctx -> {
                  for (int n = 0; n < rows; n++) {
                    ctx.queueWrite("insert into parents (n) values (?)", n);
                  }
                })
            .does(queued ? ctx -> ctx.queueWrite(child) : ctx -> rig.update(ctx, child))
            .call(0);

    Rig.assertSuccess(result);
    assertThat(rig.db.longs("select id from items"))
        .isEqualTo(rig.db.longs("select max(id) from parents"));
  }

  @Test
  default void keepsParametersAsTheyWereWhenQueued(Rig rig) {
    String hostile = "'); -- \\?\"";

    Result<Void> result =
        rig.handler()
            .does(
                ctx -> {
                  Object[] values = {hostile, null};
                  ctx.queueWrite(PERSON, values);
                  values[0] = "b";
                  values[1] = 7;
                  ctx.queueWrite(PERSON, values);
                })
            .call(0);

    Rig.assertSuccess(result);
    assertThat(rig.db.strings("select email from people where age is null"))
        .containsExactly(hostile);
    assertThat(rig.db.strings("select email from people where age = 7")).containsExactly("b");
  }

  @Test
  default void neverLendsOneStatementsParameterToAnother(Rig rig) {
    Result<Void> result =
        rig.handler()
            .does(ctx -> ctx.queueWrite(INSERT, 1, 2))
            .does(ctx -> ctx.queueWrite(INSERT))
            .call(0);

    assertThat(result.isSuccess()).isFalse();
    rig.assertRowsAndHooks();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  default void failsWithTheUsualCodeAndKeepsNothing(boolean readsAfterwards, Rig rig) {
    Result<Void> result =
        rig.handler()
            .insertsId()
            .does(ctx -> ctx.queueWrite(INSERT, 2))
            .does(ctx -> ctx.queueWrite(INSERT, 1))
            .does(ctx -> ctx.queueWrite(INSERT, 3))
            .does(ctx -> Rig.swallow(readsAfterwards ? () -> Dialect.read(rig).run(ctx) : () -> {}))
            .call(1);

    rig.assertRolledBack(result, "UNIQUE_VIOLATION");
  }

  @ParameterizedTest
  @ValueSource(strings = {"commit", "delete from items; commit", "savepoint mine"})
  default void refusesToQueueSqlThatControlsTheTransaction(String sql, Rig rig) {
    Result<Void> result =
        rig.handler().insertsId().does(ctx -> Rig.swallow(() -> ctx.queueWrite(sql))).call(1);

    rig.assertRolledBack(result, "UNHANDLED_EXCEPTION");
  }

  @Test
  default void refusesAQueuedWriteInAQueryAndRunsOneAtOnceInACommand(Rig rig) {
    Result<Void> query =
        rig.handler()
            .options(HandlerOptions.query())
            .does(ctx -> ctx.queueWrite(INSERT, 1))
            .call(0);
    rig.assertRefused(query, "cannot write");

    Result<Void> command =
        rig.handler()
            .options(HandlerOptions.nonTransactional())
            .does(ctx -> ctx.queueWrite(INSERT, 1))
            .does(ctx -> assertThat(rig.rows()).containsExactly(1))
            .call(0);
    Rig.assertSuccess(command);
  }

  @Test
  default void dropsQueuedWritesWithTheSavepointOrNestedCallThatTheyFollow(Rig rig) {
    Op failing =
        rig.handler()
            .does(ctx -> ctx.queueWrite(INSERT, 3))
            .returns((id, ctx) -> Result.conflict())
            .register();
    Op duplicate =
        rig.handler()
            .does(ctx -> ctx.queueWrite(INSERT, 4))
            .does(ctx -> ctx.queueWrite(INSERT, 1))
            .register();

    Result<Void> result =
        rig.handler()
            .does(
                ctx -> {
                  ctx.queueWrite(INSERT, 1);
                  Savepoint mine = ctx.connection().setSavepoint();
                  ctx.queueWrite(INSERT, 2);
                  ctx.connection().rollback(mine);
                  ctx.queueWrite(INSERT, 5);
                  Rig.assertFailure(failing.call(0), "CONFLICT");
                  Rig.assertFailure(duplicate.call(0), "UNIQUE_VIOLATION");
                })
            .call(0);

    Rig.assertSuccess(result);
    assertThat(rig.rows()).containsExactly(1, 5);
  }

  @Test
  default void neverLetsANestedCallUndoTheFailureOfItsCallersQueuedWrite(Rig rig) {
    Op inner = rig.handler().insertsId().register();

    Result<Void> result =
        rig.handler()
            .insertsId()
            .does(ctx -> inner.call(2).orElseThrow())
            .does(ctx -> ctx.queueWrite(INSERT, 1))
            .does(ctx -> inner.call(3))
            .call(1);

    rig.assertRolledBack(result, "UNIQUE_VIOLATION");
  }

  @Test
  default void doomsTheCallerOfAFailedHandleOrThrowUntilASavepointUndoesIt(Rig rig) {
    Handler<Integer, Void> half =
        TestHandler.<Integer, Void>of(
                "half",
                (id, ctx) -> {
                  rig.insert(ctx, id);
                  return Result.notFound();
                })
            .register(rig.registry());
    Op careless =
        rig.handler()
            .insertsId()
            .does(ctx -> Rig.swallow(() -> half.handleOrThrow(9, ctx.request())))
            .register();

    rig.assertRolledBack(careless.call(1), "NOT_FOUND");

    rig.assertCommitted(rig.handler().insertsId().does(ctx -> careless.call(2)).call(1), 1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  default void tellsTheTruthAboutQueuedWritesWithAFaultAtEveryJdbcStep(boolean after, Rig rig)
      throws SQLException {
    Faults jdbc = rig.faultsAbovePool();
    Op op = queuingWithANestedCall(rig);
    op.call(1); // The first call also learns about the database.
    Set<Status> seen = new HashSet<>();

    for (int step = 0; ; step++) {
      rig.clear();
      jdbc.reset();
      var left = new AtomicInteger(step);
      // A fault at these two would itself lose the connection.
      String unfair = after ? "DataSource.getConnection" : "Connection.close";
      Predicate<Faults.Step> when =
          Faults.method(unfair).negate().and(any -> left.getAndDecrement() == 0);
      var fault = Faults.raise(new SQLException("injected", "HY000"));
      if (after) {
        jdbc.after(when, fault);
      } else {
        jdbc.before(when, fault);
      }

      Result<Void> result = op.call(1);

      boolean struck = jdbc.isSpent();
      jdbc.reset();
      rig.commitAsTheNextBorrower();
      seen.add(result.status());
      if (result.status() == Status.OUTCOME_UNKNOWN) {
        assertThat(rig.hooks()).isEmpty();
        assertThat(rig.rows()).isIn(List.of(), List.of(1, 2));
      } else {
        rig.assertAllOrNothing(result, 1, 2);
      }
      if (!struck) {
        break;
      }
    }
    assertThat(seen).contains(Status.OK, Status.OUTCOME_UNKNOWN, Status.UNHANDLED_EXCEPTION);
  }

  @ParameterizedTest
  @CsvSource({
    "true, true, true, INNER",
    "true, false, true, INNER",
    "false, true, true, OUTER",
    "false, false, true, OUTER",
    "false, true, false, OUTER",
    "false, false, false, OUTER"
  })
  default void givesAQueuedWritesErrorToTheMapFailureOfTheHandlerThatQueuedIt(
      boolean innerFails, boolean orThrow, boolean innerMaps, String code, Rig rig) {
    var inner =
        TestHandler.<Integer, Void>of(
                "inner",
                (id, ctx) -> {
                  rig.insert(ctx, id);
                  ctx.queueWrite(innerFails ? Rig.DUPLICATE : Dialect.credit(1));
                  return Result.ok();
                })
            .mapFailure(innerMaps ? failure -> failure.withCode("INNER", "") : null)
            .register(rig.registry());

    Result<Void> result =
        rig.handler()
            .returns(
                (id, ctx) -> {
                  ctx.queueWrite(innerFails ? Dialect.credit(1) : Rig.DUPLICATE);
                  return orThrow
                      ? Result.ok(inner.handleOrThrow(id, ctx.request()))
                      : inner.handle(id, ctx.request());
                })
            .mapFailure(failure -> failure.withCode("OUTER", ""))
            .call(1);

    rig.assertRolledBack(result, code);
  }

  /** Queues its id, and the next one through {@code handleOrThrow}. */
  static Op queuingWithANestedCall(Rig rig) {
    Handler<Integer, Void> nested =
        TestHandler.<Integer, Void>of(
                "nested",
                (id, ctx) -> {
                  ctx.queueWrite(INSERT, id);
                  return Result.ok();
                })
            .afterCommit((receipt, ctx) -> rig.recordHook(receipt.input()))
            .register(rig.registry());
    return rig.handler()
        .queuesId()
        .returns((id, ctx) -> Result.ok(nested.handleOrThrow(id + 1, ctx.request())))
        .register();
  }
}
