package io.github.handrail.internal.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Tells whether JTA has a say over a pool's connections. JDBC cannot, so this knows Agroal. */
final class Enlistment {
  private static final String AGROAL = "io.agroal.api.";

  private Enlistment() {}

  /** Tells whether the pool puts its connections into the JTA transaction of their borrower. */
  static boolean isDoneBy(DataSource pool) {
    try {
      ClassLoader loader = pool.getClass().getClassLoader();
      Class<?> agroal = Class.forName(AGROAL + "AgroalDataSource", false, loader);
      if (!agroal.isInstance(pool) && !pool.isWrapperFor(agroal)) {
        return false;
      }
      Object found = agroal.isInstance(pool) ? pool : pool.unwrap(agroal);
      Class<?> type = agroal;
      for (String getter :
          new String[] {
            "getConfiguration", "connectionPoolConfiguration", "transactionIntegration"
          }) {
        var method = type.getMethod(getter);
        found = method.invoke(found);
        type = method.getReturnType();
      }
      return !type.getMethod("none").invoke(null).getClass().isInstance(found);
    } catch (ReflectiveOperationException | SQLException | RuntimeException anotherPool) {
      return false;
    }
  }

  /** Tells whether a connection is part of a JTA transaction now. */
  static boolean holds(Connection pooled) {
    try {
      Object handler = agroalHandler(pooled);
      return handler != null
          && (Boolean) handler.getClass().getMethod("isEnlisted").invoke(handler);
    } catch (ReflectiveOperationException anotherVersion) {
      return false;
    }
  }

  /** Returns what Agroal keeps about a connection, or null if it is another pool's. */
  static @Nullable Object agroalHandler(Connection pooled) throws ReflectiveOperationException {
    return pooled.getClass().getName().startsWith("io.agroal.")
        ? pooled.getClass().getMethod("getHandler").invoke(pooled)
        : null;
  }
}
