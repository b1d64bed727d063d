package io.github.handrail.internal.dialect;

import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The ways of MySQL's driver, whichever server it talks to. It is never linked. */
final class ConnectorJ {
  private static final String PACKAGE = "com.mysql.";
  private static final Set<Integer> OUT_OF_RANGE = Set.of(1264, 1406, 1441, 1690);

  private final Class<?> connectionType;
  private final Method getSettings;
  private final Method getSetting;
  private final Method setValue;

  private ConnectorJ(ClassLoader loader) throws ReflectiveOperationException {
    connectionType = Class.forName(PACKAGE + "cj.jdbc.JdbcConnection", false, loader);
    getSettings = connectionType.getMethod("getPropertySet");
    getSetting = getSettings.getReturnType().getMethod("getBooleanProperty", String.class);
    setValue = getSetting.getReturnType().getMethod("setValue", Object.class);
  }

  /** Returns null if the connection is another driver's. */
  static @Nullable ConnectorJ behind(Connection pooled) throws SQLException {
    try {
      var driver = new ConnectorJ(Sql.driverLoader(pooled));
      return pooled.isWrapperFor(driver.connectionType) ? driver : null;
    } catch (ReflectiveOperationException notInstalled) {
      return null;
    }
  }

  /**
   * Switches {@code useLocalTransactionState} off. With it the driver skips a commit or rollback
   * when it believes that no transaction is open, and it often believes so wrongly.
   */
  void sendEveryCommitAndRollback(Connection pooled) throws SQLException {
    try {
      Object settings = getSettings.invoke(pooled.unwrap(connectionType));
      setValue.invoke(getSetting.invoke(settings, "useLocalTransactionState"), false);
    } catch (ReflectiveOperationException e) {
      throw new SQLException("Could not switch off useLocalTransactionState", e);
    }
  }

  /** Knows the errors that the driver raises itself, or gives a state of its own. */
  static @Nullable SqlFault fault(SQLException e) {
    String type = e.getClass().getName();
    if (type.equals(PACKAGE + "cj.jdbc.exceptions.MySQLStatementCancelledException")) {
      return SqlFault.TIMEOUT;
    } else if (type.equals(PACKAGE + "cj.jdbc.exceptions.PacketTooBigException")) {
      return SqlFault.OUT_OF_RANGE;
    }
    return switch (Sql.stateAndCode(e)) {
      // A lock timeout. From other drivers this state is a deadlock.
      case "40001/1205" -> raised(e) ? SqlFault.TIMEOUT : null;
      // The driver makes a connection read-only when it fails over to a replica.
      case "S1009/0" -> Sql.says(e, "Connection is read-only") ? SqlFault.READ_ONLY : null;
      default -> null;
    };
  }

  /** It says 22001 for any data error that the server sends, so the code has to tell. */
  static boolean misreportsRange(SQLException e) {
    return e.getErrorCode() != 0 && raised(e) && !OUT_OF_RANGE.contains(e.getErrorCode());
  }

  /** Some of its exceptions are of the JDK's classes, with one of its own as the cause. */
  private static boolean raised(SQLException e) {
    return Causes.of(e).stream().anyMatch(cause -> cause.getClass().getName().startsWith(PACKAGE));
  }
}
