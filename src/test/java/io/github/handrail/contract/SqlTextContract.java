package io.github.handrail.contract;

import static io.github.handrail.contract.Rig.swallow;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.Result;
import io.github.handrail.contract.Rig.Op;
import io.github.handrail.support.Sql;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** No SQL text ends the transaction behind the pipeline's back. */
public interface SqlTextContract {
  /** A way to send SQL. */
  enum Sender {
    EXECUTE,
    UPDATE,
    QUERY,
    PREPARED,
    BATCH;

    void send(Connection connection, String sql) throws SQLException {
      try (Statement statement = connection.createStatement()) {
        switch (this) {
          case EXECUTE -> statement.execute(sql);
          case UPDATE -> statement.executeLargeUpdate(sql);
          case QUERY -> statement.executeQuery(sql).close();
          case PREPARED -> Sql.update(connection, sql);
          case BATCH -> {
            statement.addBatch(sql);
            statement.executeBatch();
          }
        }
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  default void refusesCommitAndRollbackAsSql(Sender sender, Rig rig) {
    for (String sql :
        List.of("commit", "ROLLBACK", " \n/* why */ -- not\n Commit work;", "select 1; commit")) {
      rig.assertRefused(
          rig.handler()
              .insertsId()
              .does(ctx -> swallow(() -> sender.send(ctx.connection(), sql)))
              .call(1),
          "transaction");
    }
  }

  @Test
  default void allowsTransactionWordsInStringsNamesAndComments(Rig rig) {
    List<String> harmless =
        List.of(
            "select count(*) from accounts where 'a' <> '; commit'",
            "select count(*) from accounts where 'a' <> 'it''s; rollback; '",
            "select count(*) as \"; commit\" from accounts",
            "select count(*) as commit_count from accounts -- ; commit",
            "/* commit; */ select count(*) from accounts /* ; drop table items */;",
            "-- commit\nselect case when 1 = 1 then 2 end from accounts where id = 1");

    Result<Void> result =
        rig.handler()
            .insertsId()
            .does(
                ctx -> {
                  for (String sql : harmless) {
                    assertThat(rig.query(ctx, sql)).as(sql).containsExactly(2L);
                  }
                })
            .call(1);

    rig.assertCommitted(result, 1);
  }

  /**
   * Each line ends a transaction on at least one database, and runs on all of them. Refusing it, a
   * syntax error and running it harmlessly are all fine, as long as the result is true.
   */
  @Test
  default void tellsTheTruthWhateverSqlTheHandlerSends(Rig rig) throws IOException {
    Dialect.allowSeveralStatements(rig);
    var sql = new AtomicReference<String>();
    Op op =
        rig.handler()
            .insertsId()
            .returns(
                (id, ctx) -> {
                  swallow(() -> Sender.EXECUTE.send(ctx.connection(), sql.get()));
                  swallow(() -> rig.insert(ctx, 10));
                  return id == 1 ? Result.conflict() : Result.ok();
                })
            .register();
    List<String> lies = new ArrayList<>();

    for (String line : endings()) {
      sql.set(line);
      for (int id : List.of(1, 2)) {
        Result<Void> result = op.call(id);
        if (!rig.rows().equals(result.isSuccess() ? List.of(id, 10) : List.of())) {
          lies.add(line + " gave " + result.status() + " with rows " + rig.rows());
        }
        rig.clear();
      }
    }

    assertThat(lies).isEmpty();
  }

  private static List<String> endings() throws IOException {
    try (var file = SqlTextContract.class.getResourceAsStream("transaction-endings.txt")) {
      return new String(file.readAllBytes(), UTF_8).lines().map(String::translateEscapes).toList();
    }
  }
}
