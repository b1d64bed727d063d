package io.github.handrail.contract;

import io.github.handrail.contract.Rig.Work;
import io.github.handrail.support.Database;
import io.github.handrail.support.Sql;
import io.github.handrail.support.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;

/** SQL that the tests need and that each database spells differently. */
final class Dialect {
  private Dialect() {}

  /** Work that only reads. */
  static Work read(Rig rig) {
    return ctx -> rig.query(ctx, "select id from accounts");
  }

  /** A query that runs for minutes unless it is cancelled. */
  static String endless(Database kind) {
    return switch (kind) {
      case POSTGRESQL -> "select 1 from pg_sleep(120)";
      case MARIADB -> "select sleep(120) from accounts";
      default -> counting(kind, 2_000_000_000L);
    };
  }

  /** A query that keeps the database busy for a time that grows with {@code rows}. */
  static String counting(Database kind, long rows) {
    return "select count(*) from " + series(kind, rows) + " where x % 7 = 3";
  }

  /** A table whose column {@code x} runs from 1 to {@code rows}. */
  static String series(Database kind, long rows) {
    return (switch (kind) {
          case H2 -> "system_range(1, %d)";
          case SQLITE ->
              "(with recursive s(x) as (select 1 union all select x + 1 from s where x < %d) select x from s)";
          case POSTGRESQL -> "generate_series(1, %d) s(x)";
          case MARIADB -> "(select seq x from seq_1_to_%d) s";
        })
        .formatted(rows);
  }

  /**
   * Sets how long a session waits for a lock. MariaDB counts whole seconds, and takes 0 as no wait.
   */
  static void setLockTimeout(Rig rig, int millis) {
    String sql =
        switch (rig.kind()) {
          case H2 -> "set lock_timeout " + millis;
          case SQLITE -> "pragma busy_timeout = " + millis;
          case POSTGRESQL -> "set lock_timeout = " + millis;
          case MARIADB -> "set innodb_lock_wait_timeout = " + millis / 1000;
        };
    rig.configurePool(
        config -> {
          config.setConnectionInitSql(sql);
          config.setIsolateInternalQueries(true);
        });
  }

  /** Opens a transaction outside the pool that holds the lock on account 1 until it is closed. */
  static Connection lockAccount(Rig rig) throws SQLException {
    Connection rival = TestDatabase.driver(rig.db.url()).getConnection();
    rival.setAutoCommit(false);
    Sql.update(rival, credit(1));
    return rival;
  }

  static String credit(int account) {
    return "update accounts set balance = balance + 1 where id = " + account;
  }
}
