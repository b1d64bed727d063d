package io.github.handrail.contract;

import static io.github.handrail.contract.Rig.DUPLICATE;
import static io.github.handrail.contract.Rig.assertMisuse;
import static io.github.handrail.contract.Rig.swallow;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.HandlerContext;
import io.github.handrail.Result;
import io.github.handrail.contract.Rig.Op;
import io.github.handrail.contract.Rig.Work;
import io.github.handrail.support.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.ThrowingConsumer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A handler's own savepoints undo failed statements and nested hooks, by API and as SQL. */
public interface SavepointContract {
  /** The two ways to work with a savepoint. */
  enum Way {
    API,
    SQL;

    Mark set(HandlerContext ctx, String name) throws SQLException {
      Connection connection = ctx.connection();
      if (this == API) {
        Savepoint savepoint = connection.setSavepoint(name);
        return new Mark(
            c -> connection.rollback(savepoint), c -> connection.releaseSavepoint(savepoint));
      }
      Sql.update(connection, "savepoint " + name);
      return new Mark(
          c ->
              Sql.update(
                  connection, "/* undo */ ROLLBACK TO SAVEPOINT " + name.toUpperCase(Locale.ROOT)),
          c -> Sql.update(connection, "release savepoint " + name));
    }
  }

  /** A savepoint that has been set. */
  record Mark(Work rollback, Work release) {}

  @ParameterizedTest
  @EnumSource
  default void commitsAfterASavepointUndoesAFailedStatement(Way way, Rig rig) {
    Result<Void> result =
        rig.handler()
            .insertsId()
            .does(
                ctx -> {
                  Mark mark = way.set(ctx, "a");
                  rig.insert(ctx, 2);
                  swallow(() -> rig.update(ctx, DUPLICATE));
                  mark.rollback().run(ctx);
                  assertThat(rig.query(ctx, "select id from items")).containsExactly(1L);
                })
            .call(1);

    rig.assertCommitted(result, 1);
  }

  @ParameterizedTest
  @EnumSource
  default void staysDoomedWhenTheSavepointCameAfterTheFailure(Way way, Rig rig) {
    Result<Void> result =
        rig.handler()
            .insertsId()
            .does(
                ctx -> {
                  swallow(() -> rig.update(ctx, DUPLICATE));
                  swallow(() -> way.set(ctx, "late").rollback().run(ctx));
                })
            .call(1);

    rig.assertRolledBack(result, "UNIQUE_VIOLATION");
  }

  @ParameterizedTest
  @EnumSource
  default void dropsTheHooksOfNestedCallsThatASavepointUndid(Way way, Rig rig) {
    Op inner = rig.handler().insertsId().register();

    Result<Void> result =
        rig.handler()
            .insertsId()
            .does(
                ctx -> {
                  inner.call(2).orElseThrow();
                  Mark first = way.set(ctx, "a");
                  inner.call(3).orElseThrow();
                  way.set(ctx, "b");
                  inner.call(4).orElseThrow();
                  first.rollback().run(ctx);
                  inner.call(5).orElseThrow();
                  first.rollback().run(ctx);
                  inner.call(6).orElseThrow();
                })
            .call(1);

    rig.assertCommitted(result, 1, 2, 6);
  }

  @ParameterizedTest
  @EnumSource
  default void keepsTheHooksUnderAReleasedSavepoint(Way way, Rig rig) {
    Op inner = rig.handler().insertsId().register();

    Result<Void> result =
        rig.handler()
            .insertsId()
            .does(
                ctx -> {
                  Mark mark = way.set(ctx, "a");
                  inner.call(2).orElseThrow();
                  mark.release().run(ctx);
                })
            .call(1);

    rig.assertCommitted(result, 1, 2);
  }

  @ParameterizedTest
  @EnumSource
  default void commitsNothingWhenTheFirstSavepointIsReleased(Way way, Rig rig) {
    Op op =
        rig.handler()
            .returns(
                (id, ctx) -> {
                  Mark mark = way.set(ctx, "a");
                  rig.insert(ctx, id);
                  mark.release().run(ctx);
                  return Result.conflict();
                })
            .register();

    rig.assertRolledBack(op.call(1), "CONFLICT");
  }

  @ParameterizedTest
  @EnumSource
  default void refusesANestedCallThatRollsBackToItsCallersSavepoint(Way way, Rig rig) {
    Op sibling = rig.handler().insertsId().register();

    Result<Void> result =
        rig.handler()
            .insertsId()
            .does(
                ctx -> {
                  Mark callers = way.set(ctx, "a");
                  sibling.call(2).orElseThrow();
                  assertMisuse(
                      rig.handler().insertsId().does(callers.rollback()).call(3), "savepoint");
                })
            .call(1);

    rig.assertCommitted(result, 1, 2);
  }

  @ParameterizedTest
  @EnumSource
  default void keepsRowsAndHooksInStepWhenANestedCallReusesASavepointName(Way way, Rig rig) {
    Op sibling = rig.handler().insertsId().register();
    Op reuser = rig.handler().insertsId().does(ctx -> way.set(ctx, "a")).register();

    rig.handler()
        .insertsId()
        .does(
            ctx -> {
              Mark mine = way.set(ctx, "a");
              sibling.call(2).orElseThrow();
              reuser.call(3);
              mine.rollback().run(ctx);
            })
        .call(1);

    assertThat(rig.hooks()).isEqualTo(rig.rows());
  }

  @Test
  default void keepsRowsAndHooksInStepHoweverASavepointIsSpelled(Rig rig) {
    Op inner = rig.handler().insertsId().register();
    List<String> spellings = List.of("a", "A", "\"a\"", "\"A\"", "`a`", "'a'", "[a]");

    for (String second : spellings) {
      for (String target : spellings) {
        rig.handler()
            .insertsId()
            .does(
                ctx -> {
                  rig.update(ctx, "savepoint a");
                  inner.call(2).orElseThrow();
                  rig.update(ctx, "savepoint " + second);
                  inner.call(3).orElseThrow();
                  rig.update(ctx, "rollback to savepoint " + target);
                })
            .call(1);

        assertThat(rig.hooks())
            .as("set a and %s, then undo %s", second, target)
            .isEqualTo(rig.rows());
        rig.clear();
      }
    }
  }

  @Test
  default void keepsRowsAndHooksInStepWhenASavepointIsUndoneAmongOtherStatements(Rig rig) {
    Op inner = rig.handler().insertsId().register();
    String undo = "rollback to savepoint a";
    List<ThrowingConsumer<Statement>> undos =
        List.of(
            statement -> statement.execute("delete from people; " + undo),
            statement -> statement.execute(undo + "; delete from people"),
            statement -> statement.execute("savepoint b; " + undo),
            statement -> statement.addBatch(undo),
            statement -> {
              statement.addBatch(undo);
              statement.executeBatch();
            });

    for (var attempt : undos) {
      rig.handler()
          .insertsId()
          .does(
              ctx -> {
                rig.update(ctx, "savepoint a");
                inner.call(2).orElseThrow();
                swallow(() -> attempt.accept(ctx.connection().createStatement()));
              })
          .call(1);

      assertThat(rig.hooks()).as("attempt %d", undos.indexOf(attempt)).isEqualTo(rig.rows());
      rig.clear();
    }
  }
}
