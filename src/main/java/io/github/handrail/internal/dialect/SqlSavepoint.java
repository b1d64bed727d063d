package io.github.handrail.internal.dialect;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;

/** A savepoint that the database holds, as the two things that can be done with it. */
public record SqlSavepoint(Sql.Action rollback, Sql.Action release) {
  static SqlSavepoint byDriver(Connection connection, boolean releases) throws SQLException {
    Savepoint point = connection.setSavepoint();
    return new SqlSavepoint(
        () -> connection.rollback(point),
        releases ? () -> connection.releaseSavepoint(point) : () -> {});
  }
}
