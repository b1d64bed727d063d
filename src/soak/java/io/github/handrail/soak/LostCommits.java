package io.github.handrail.soak;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import javax.sql.DataSource;

/**
 * Notices, beneath the pool, that a connection broke during a commit. A settled result does not
 * show that, and the soak must know that its faults hit. The checker makes no use of it.
 */
final class LostCommits {
  private static final ThreadLocal<Boolean> LOST = ThreadLocal.withInitial(() -> false);

  private LostCommits() {}

  static DataSource watch(DataSource driver) {
    return watch(DataSource.class, driver);
  }

  private static <T> T watch(Class<T> type, T target) {
    InvocationHandler handler =
        (proxy, method, args) -> {
          try {
            Object result = method.invoke(target, args);
            if (type == DataSource.class && result instanceof Connection connection) {
              return watch(Connection.class, connection);
            }
            // A key's output travels in one statement with the commit.
            return result instanceof PreparedStatement statement
                    && args[0].toString().endsWith("commit")
                ? watch(PreparedStatement.class, statement)
                : result;
          } catch (InvocationTargetException e) {
            if ((type == PreparedStatement.class || method.getName().equals("commit"))
                && e.getCause() instanceof SQLException error
                && String.valueOf(error.getSQLState()).startsWith("08")) {
              LOST.set(true);
            }
            throw e.getCause();
          }
        };
    ClassLoader loader = LostCommits.class.getClassLoader();
    return type.cast(Proxy.newProxyInstance(loader, new Class<?>[] {type}, handler));
  }

  /** Tells whether this thread has lost a commit since it last asked. */
  static boolean take() {
    boolean lost = LOST.get();
    LOST.remove();
    return lost;
  }
}
