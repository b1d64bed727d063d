package io.github.handrail.internal.dialect;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.sql.Savepoint;
import org.jspecify.annotations.Nullable;

/** Any other database. A statement may commit there, unless it is known not to. */
class UnknownDatabase implements Dialect {
  private static final String[] HARMLESS =
      SqlWords.list("call exec show lock declare open fetch close");
  private static final String[] HARMLESS_SETTINGS =
      SqlWords.list("local schema catalog path time role constraints current transaction");

  @Override
  public boolean describes(DatabaseMetaData database) throws SQLException {
    return true;
  }

  @Override
  public boolean has(Syntax feature) {
    return feature == Syntax.RETURN_ENDS_COMMENT || feature == Syntax.OPTIONAL_SEMICOLONS;
  }

  /** These two schemas hold the declared temporary tables, which Hibernate uses and then drops. */
  @Override
  public boolean isTransactionalDdl(SqlWords words) {
    return words.is("drop")
        && words.nextIs("table")
        && words.next()
        && words.isAny("session", "module")
        && words.isQualifier();
  }

  @Override
  public boolean commitsImplicitly(SqlWords words) {
    return !words.isAny(HARMLESS);
  }

  @Override
  public boolean commitsOnSetting(SqlWords words) {
    return !words.isVariable() && !words.isAny(HARMLESS_SETTINGS);
  }

  @Override
  public boolean commitsInBlocks() {
    return true;
  }

  /** The states of Derby and HSQLDB that the standard leaves open. */
  @Override
  public @Nullable SqlFault fault(SQLException e) {
    return switch (Sql.state(e)) {
      case "23513" -> SqlFault.CHECK;
      case "23504" -> SqlFault.FOREIGN_KEY;
      case "40XL1", "40XL2", "XCL52", "40502" -> SqlFault.TIMEOUT;
      default -> null;
    };
  }

  /** Not every database can release a savepoint, and some drivers roll back to one only once. */
  @Override
  public SqlSavepoint setSavepoint(Connection connection, int id) throws SQLException {
    Savepoint[] point = {connection.setSavepoint()};
    return new SqlSavepoint(
        () -> {
          connection.rollback(point[0]);
          point[0] = connection.setSavepoint();
        },
        () -> {});
  }

  /** Plants a savepoint, which the database refuses to release once its transaction has ended. */
  @Override
  public Probe plantProbe(Connection connection) throws SQLException {
    if (!connection.getMetaData().supportsSavepoints()
        || !release(connection, connection.setSavepoint())) {
      return () -> true; // It releases none, so a refusal would say nothing.
    }
    Savepoint canary = connection.setSavepoint();
    return () -> release(connection, canary);
  }

  private static boolean release(Connection connection, Savepoint savepoint) throws SQLException {
    try {
      connection.releaseSavepoint(savepoint);
      return true;
    } catch (SQLException e) {
      if (SqlFault.in(e) != null) {
        throw e;
      }
      return false;
    }
  }
}
