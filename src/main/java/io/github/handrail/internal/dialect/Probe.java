package io.github.handrail.internal.dialect;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.Predicate;

/**
 * Something that was put in a transaction and ends with it. Some databases roll back after a
 * deadlock and carry on in a new transaction; a missing probe shows that.
 */
public interface Probe {
  /** Looks for the probe and removes it. Call it once. */
  boolean survived() throws SQLException;

  /** Plants a savepoint. {@code isMissing} knows the error that says it is gone. */
  static Probe savepoint(Connection connection, Predicate<SQLException> isMissing)
      throws SQLException {
    Sql.execute(connection, "savepoint handrail_canary");
    return () -> {
      try {
        Sql.execute(connection, "release savepoint handrail_canary");
        return true;
      } catch (SQLException e) {
        if (isMissing.test(e)) {
          return false;
        }
        throw e;
      }
    };
  }
}
