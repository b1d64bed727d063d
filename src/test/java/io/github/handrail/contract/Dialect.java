package io.github.handrail.contract;

import io.github.handrail.HandlerContext;
import io.github.handrail.contract.Rig.Work;
import io.github.handrail.support.Database;
import io.github.handrail.support.Sql;
import io.github.handrail.support.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.Assumptions;

/**
 * All that the shared topics need and that differs by database, SQL above all. A topic for one
 * database, such as {@link PostgresContract}, keeps its own SQL.
 */
public final class Dialect {
  private Dialect() {}

  /** Work that only reads. */
  static Work read(Rig rig) {
    return ctx -> rig.query(ctx, "select id from accounts");
  }

  /** A query that runs for minutes unless it is cancelled. */
  static String endless(Database kind) {
    return switch (kind) {
      case POSTGRESQL -> "select 1 from pg_sleep(120)";
      case MARIADB, MYSQL -> "select sleep(120) from accounts";
      // Only for seconds, because it ignores a cancel in auto-commit mode.
      case HSQLDB ->
          "select max(x + y) from "
              + series(kind, 99_999)
              + ", unnest(sequence_array(1, 200, 1)) t(y)";
      default -> counting(kind, 2_000_000_000L);
    };
  }

  /** A query that keeps the database busy for a time that grows with {@code rows}. */
  static String counting(Database kind, long rows) {
    return "select count(*) from "
        + series(kind, rows)
        + " where "
        + (kind == Database.SQLITE ? "x % 7" : "mod(x, 7)")
        + " = 3";
  }

  /** A table whose column {@code x} runs from 1 to {@code rows}. */
  static String series(Database kind, long rows) {
    return (switch (kind) {
          case H2 -> "system_range(1, %d)";
          case SQLITE ->
              "(with recursive s(x) as (select 1 union all select x + 1 from s where x < %d) select x from s)";
          case POSTGRESQL -> "generate_series(1, %d) s(x)";
          case MARIADB -> "(select seq x from seq_1_to_%d) s";
          case MYSQL ->
              "(select cast(n as signed) x from json_table(concat('[', repeat('0,', %d - 1), '0]'), '$[*]' columns (n for ordinality)) j) s";
          case HSQLDB -> "unnest(sequence_array(1, %d, 1)) s(x)";
        })
        .formatted(rows);
  }

  /** The column {@code x} of a series, as a number that may be negative. */
  static String signedX(Database kind) {
    Assumptions.assumeTrue(kind != Database.HSQLDB, "HSQLDB widens a number that would overflow");
    return kind == Database.MYSQL ? "x" : "cast(x as integer)";
  }

  /** Sets how long a session waits for a lock. MariaDB and MySQL count whole seconds. */
  static void setLockTimeout(Rig rig, int millis) {
    String sql =
        switch (rig.kind()) {
          case H2 -> "set lock_timeout " + millis;
          case SQLITE -> "pragma busy_timeout = " + millis;
          case POSTGRESQL -> "set lock_timeout = " + millis;
          case MARIADB, MYSQL -> "set innodb_lock_wait_timeout = " + millis / 1000;
          case HSQLDB -> Assumptions.abort("HSQLDB waits for a lock without limit");
        };
    rig.configurePool(
        config -> {
          config.setConnectionInitSql(sql);
          config.setIsolateInternalQueries(true);
        });
  }

  /** PostgreSQL would wait a second before it looks. */
  static void findDeadlocksSoon(Rig rig, HandlerContext ctx) throws SQLException {
    if (rig.kind() == Database.POSTGRESQL) {
      rig.update(ctx, "set local deadlock_timeout = 50");
    }
  }

  /** MariaDB may allow them at repeatable read unless it is told not to. */
  static void refuseLostUpdates(Rig rig) {
    Assumptions.assumeTrue(rig.kind() != Database.MYSQL, "MySQL always allows them");
    if (rig.kind() == Database.MARIADB) {
      rig.configurePool(
          config -> config.setConnectionInitSql("set innodb_snapshot_isolation = on"));
    }
  }

  /** Lets one string hold several statements. */
  static void allowSeveralStatements(Rig rig) {
    if (rig.kind().isMySqlFamily()) {
      rig.configurePool(
          config ->
              config.setDataSource(TestDatabase.driver(rig.db.url() + "&allowMultiQueries=true")));
    }
  }

  /** Once PostgreSQL knows that a table is small, it answers a search by reading every row. */
  public static void letThePlannerSeeTheSize(TestDatabase db, String table) {
    if (db.kind() == Database.POSTGRESQL) {
      db.execute("analyze " + table);
    }
  }

  /** A statement that a server rejects as a feature that it lacks. */
  static String unsupported(Database kind) {
    return kind.isMySqlFamily()
        ? "signal sqlstate '0A000'"
        : "select count(*) from items for update";
  }

  /**
   * What a transaction costs in plain JDBC. MariaDB's and MySQL's drivers send each change of
   * auto-commit.
   */
  static long roundTripsOfOneInsert(Rig rig) {
    long trips = rig.kind().isMySqlFamily() && rig.pool().isAutoCommit() ? 4 : 2;
    // Connector/J asks MySQL before each write whether the session is read-only.
    return rig.kind() == Database.MYSQL ? trips + 1 : trips;
  }

  /**
   * Whether the error behind this failure code names its constraint. SQLite names only a check, and
   * an unknown database none.
   */
  static boolean namesConstraint(Database kind, String code) {
    return kind == Database.SQLITE ? code.startsWith("CHECK") : kind != Database.HSQLDB;
  }

  /** The others undo only the statement that failed. */
  static boolean losesTheTransactionAtAnyError(Database kind) {
    return kind == Database.POSTGRESQL;
  }

  static String hibernateName(Database kind) {
    return switch (kind) {
      case POSTGRESQL -> "PostgreSQL";
      case MARIADB -> "MariaDB";
      case MYSQL -> "MySQL";
      default -> kind.name();
    };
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
