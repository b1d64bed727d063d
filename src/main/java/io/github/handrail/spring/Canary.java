package io.github.handrail.spring;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.sql.Statement;

/**
 * Finds out whether a transaction survived statements that the guard did not see. After a deadlock,
 * MariaDB and H2 roll back and carry on in a new transaction, and Hibernate does not always mark
 * that. So something that dies with the transaction is planted first, and looked for at the end.
 */
enum Canary {
  /** PostgreSQL needs nothing planted: a lost transaction refuses every statement. */
  ABORT,
  SAVEPOINT,
  /** H2 cannot look for a savepoint without rolling back to it. */
  TEMPORARY_ROW,
  NONE;

  private static final int MARIADB_NO_SUCH_SAVEPOINT = 1305;

  static Canary plant(Connection connection) throws SQLException {
    switch (connection.getMetaData().getDatabaseProductName()) {
      case "PostgreSQL" -> {
        return ABORT;
      }
      case "MariaDB", "MySQL", "SQLite" -> {
        run(connection, "savepoint handrail_canary");
        return SAVEPOINT;
      }
      case "H2" -> {
        run(
            connection,
            "create local temporary table if not exists handrail_canary (n int) transactional");
        run(connection, "insert into handrail_canary values (1)");
        return TEMPORARY_ROW;
      }
      default -> {
        return NONE;
      }
    }
  }

  /** Throws if the transaction is not the one in which this was planted. Call it once. */
  void check(Connection connection) throws SQLException {
    boolean alive =
        switch (this) {
          case ABORT -> {
            run(connection, "select 1");
            yield true;
          }
          case SAVEPOINT -> release(connection);
          case TEMPORARY_ROW -> run(connection, "delete from handrail_canary") > 0;
          case NONE -> true;
        };
    if (!alive) {
      throw new SQLTransactionRollbackException(
          "The database rolled the transaction back, and the error was swallowed", "40001");
    }
  }

  private static boolean release(Connection connection) throws SQLException {
    try {
      run(connection, "release savepoint handrail_canary");
      return true;
    } catch (SQLException e) {
      if (e.getErrorCode() == MARIADB_NO_SUCH_SAVEPOINT) {
        return false;
      }
      throw e;
    }
  }

  private static int run(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
      return statement.getUpdateCount();
    }
  }
}
