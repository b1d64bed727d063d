package io.github.handrail.internal.jdbc;

import java.sql.Connection;
import java.sql.SQLException;

/** The databases whose habits are known. */
public enum Dialect {
  POSTGRESQL,
  MARIADB,
  H2,
  SQLITE,
  OTHER;

  static Dialect of(Connection connection) throws SQLException {
    return switch (connection.getMetaData().getDatabaseProductName()) {
      case "PostgreSQL" -> POSTGRESQL;
      case "MariaDB", "MySQL" -> MARIADB;
      case "H2" -> H2;
      case "SQLite" -> SQLITE;
      default -> OTHER;
    };
  }

  /** Tells whether DDL commits the open transaction. An unknown database is assumed to. */
  boolean commitsOnDdl() {
    return this != POSTGRESQL && this != SQLITE;
  }
}
