package io.github.handrail.internal.dialect;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Field;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.sql.Wrapper;
import org.jspecify.annotations.Nullable;

/** What only PostgreSQL's driver can tell or do. It is reached by reflection, and never linked. */
final class PgJdbc {
  private static final String CONNECTION = "org.postgresql.core.BaseConnection";

  private PgJdbc() {}

  /** Returns a field of the message that the server sent, or null if it sent none. */
  static @Nullable String serverField(SQLException e, String getter) {
    try {
      Object message = call(e, "getServerErrorMessage");
      return message == null ? null : (String) call(message, getter);
    } catch (ReflectiveOperationException notFromThisServer) {
      return null;
    }
  }

  /**
   * Finds the warning that a commit stopped waiting for a synchronous standby. It goes by the
   * server function that raised it, because the text is translated.
   */
  static @Nullable SQLWarning standbyWarning(Wrapper committer) throws SQLException {
    SQLWarning warning =
        committer instanceof Statement statement
            ? statement.getWarnings()
            : ((Connection) committer).getWarnings();
    while (warning != null && !"SyncRepWaitForLSN".equals(serverField(warning, "getRoutine"))) {
      warning = warning.getNextWarning();
    }
    return warning;
  }

  /**
   * Cancels through the connection. {@link Statement#cancel} would hold the statement's thread
   * until the request is answered, which on a silent network it never is.
   */
  static void cancel(Statement statement) throws SQLException {
    try {
      call(driverConnection(statement.getConnection()), "cancelQuery");
    } catch (ReflectiveOperationException anotherDriver) {
      statement.cancel();
    }
  }

  /** Tells whether a {@code COPY} is open. The driver has no public way to ask. */
  static boolean isCopying(Connection connection) {
    try {
      Object executor = requireNonNull(call(driverConnection(connection), "getQueryExecutor"));
      Field copy = executor.getClass().getDeclaredField("lockedFor");
      return copy.trySetAccessible() && copy.get(executor) != null;
    } catch (ReflectiveOperationException | SQLException anotherDriver) {
      return false;
    }
  }

  private static Object driverConnection(Connection pooled)
      throws ReflectiveOperationException, SQLException {
    Class<?> type = Class.forName(CONNECTION, false, Sql.driverLoader(pooled));
    if (!pooled.isWrapperFor(type)) {
      throw new ClassNotFoundException(CONNECTION);
    }
    return pooled.unwrap(type);
  }

  private static @Nullable Object call(Object target, String method)
      throws ReflectiveOperationException {
    return target.getClass().getMethod(method).invoke(target);
  }
}
