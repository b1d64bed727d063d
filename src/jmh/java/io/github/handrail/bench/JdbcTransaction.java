package io.github.handrail.bench;

import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;

/** A plain JDBC transaction, which rolls back on close unless it was committed. */
final class JdbcTransaction implements AutoCloseable {
  final Connection connection;
  private final boolean autoCommit;
  private boolean committed;

  JdbcTransaction(DataSource dataSource) throws SQLException {
    connection = dataSource.getConnection();
    autoCommit = connection.getAutoCommit();
    connection.setAutoCommit(false);
  }

  void commit() throws SQLException {
    connection.commit();
    committed = true;
  }

  @Override
  public void close() throws SQLException {
    try (connection) {
      if (!committed) {
        connection.rollback();
      }
      connection.setAutoCommit(autoCommit);
    }
  }
}
