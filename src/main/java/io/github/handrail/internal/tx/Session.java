package io.github.handrail.internal.tx;

import io.github.handrail.internal.dialect.Sql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A handler's use of the database. Nothing is borrowed until the connection is asked for. */
public interface Session {
  /** Returns the guarded connection. */
  Connection connection() throws SQLException;

  /** Runs a write, now or before the next statement. */
  default void queueWrite(String sql, @Nullable Object[] parameters) throws SQLException {
    try (Connection connection = loan();
        PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < parameters.length; i++) {
        Sql.bind(statement, i + 1, parameters[i]);
      }
      statement.execute();
    }
  }

  /** Returns the same connection through a data source, whose user will close it. */
  default Connection loan() throws SQLException {
    return connection();
  }
}
