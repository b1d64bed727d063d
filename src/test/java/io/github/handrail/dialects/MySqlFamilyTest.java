package io.github.handrail.dialects;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.HandlerOptions;
import io.github.handrail.Result;
import io.github.handrail.support.Sql;
import io.github.handrail.support.TestDatabase;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** An error means the same from either server, through either driver. */
@ParameterizedClass
@ValueSource(strings = {"MARIADB", "CONNECTOR_J", "MYSQL"})
class MySqlFamilyTest extends Fixture {
  @Parameter String name;

  @Test
  void doesNotTakeASignalOrAnUnsetParameterForAnOutage() {
    start(name);

    for (Work work :
        List.<Work>of(
            running("signal sqlstate '45000'"),
            connection -> Sql.update(connection, "insert into items values (?)"))) {
      assertThat(assertFailed(mutate(work), "UNHANDLED_EXCEPTION").retryable()).isFalse();
    }
  }

  @Test
  void goesOnAfterANestedCallMetASignal() {
    start(name);
    Work signal = running("signal sqlstate '45000'");

    assertCommitted(
        mutate(c -> assertThat(call(HandlerOptions.mutation(), signal).isSuccess()).isFalse()));
  }

  @Test
  void callsAValueOutOfRangeOnlyIfItIsTooLongOrTooLarge() {
    start(name);
    db.execute("create table t (s varchar(2), n tinyint, d date, j json, e enum('a'))");

    Map.of(
            "(s) values ('abc')", "VALUE_OUT_OF_RANGE",
            "(n) values (999)", "VALUE_OUT_OF_RANGE",
            "(n) values (1 / 0)", "UNHANDLED_EXCEPTION",
            "(n) values ('x')", "UNHANDLED_EXCEPTION",
            "(d) values ('x')", "UNHANDLED_EXCEPTION",
            "(e) values ('x')", "UNHANDLED_EXCEPTION",
            "(j) values ('{')", name.equals("MYSQL") ? "UNHANDLED_EXCEPTION" : "CHECK_VIOLATION")
        .forEach(
            (row, code) -> {
              for (Work work :
                  List.of(running("insert into t " + row), batch("insert into t " + row))) {
                assertThat(assertFailed(mutate(work), code).retryable()).as(row).isFalse();
              }
            });
  }

  @Test
  void doesNotInviteARetryOfAStatementThatIsTooLargeToSend() {
    open(name);
    connect(poolWith("maxAllowedPacket=65536"));

    Result<Void> result = mutate(c -> Sql.longs(c, "select length(?)", "x".repeat(100_000)));

    assertThat(assertFailed(result, "VALUE_OUT_OF_RANGE").retryable()).isFalse();
  }

  @Test
  void reportsALockThatIsNotToBeHadAsATimeout() throws SQLException {
    start(name);
    db.execute("create table t (n int primary key)", "insert into t values (1)");
    String lock = "select n from t for update";

    try (Connection rival = TestDatabase.driver(db.url()).getConnection()) {
      rival.setAutoCommit(false);
      execute(rival, lock);

      assertFailed(mutate(running(lock + " nowait")), "DB_TIMEOUT");
      assertFailed(
          mutate(
              connection -> {
                execute(connection, "set innodb_lock_wait_timeout = 0");
                batch("delete from t").run(connection);
              }),
          "DB_TIMEOUT");
    }
  }

  private static Work batch(String sql) {
    return connection -> {
      try (PreparedStatement statement = connection.prepareStatement(sql)) {
        statement.addBatch();
        statement.executeBatch();
      }
    };
  }
}
