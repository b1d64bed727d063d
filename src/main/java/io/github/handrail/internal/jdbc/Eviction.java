package io.github.handrail.internal.jdbc;

import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.Callable;
import javax.sql.DataSource;

/** Takes a connection out of service, which JDBC has no one call for. */
public final class Eviction {
  private static final String HIKARI = "com.zaxxer.hikari.HikariDataSource";

  private Eviction() {}

  /** Tries every step, adding their errors to {@code reason}. */
  public static void discard(DataSource pool, Connection pooled, Throwable reason) {
    // First, because a pool that resets a live connection may commit it; closing one never does.
    attempt(() -> pooled.unwrap(Connection.class).abort(Runnable::run), reason);
    attempt(() -> pooled.unwrap(Connection.class).close(), reason);
    attempt(() -> evictFromHikari(pool, pooled), reason);
    attempt(pooled::close, reason);
  }

  /** Cuts a connection off from its server, which its owner's rollback then finds out. */
  static void abort(Callable<Connection> connection) {
    try {
      connection.call().abort(Runnable::run);
    } catch (Throwable e) {
      // It is broken already.
    }
  }

  /** Left alone, HikariCP would lend the dead connection out again. */
  private static void evictFromHikari(DataSource pool, Connection pooled) throws SQLException {
    try {
      Class<?> hikari = Class.forName(HIKARI, false, pool.getClass().getClassLoader());
      if (!pool.isWrapperFor(hikari)) {
        return;
      }
      Object source = pool.unwrap(hikari);
      if (pooled.getClass().getName().startsWith("com.zaxxer.hikari.")) {
        hikari.getMethod("evictConnection", Connection.class).invoke(source, pooled);
      } else {
        // Behind a tracing wrapper it cannot tell which connection is meant, so it renews them all.
        Method bean = hikari.getMethod("getHikariPoolMXBean");
        bean.getReturnType().getMethod("softEvictConnections").invoke(bean.invoke(source));
      }
    } catch (ClassNotFoundException anotherPool) {
      // It is left to notice the closed connection by itself.
    } catch (ReflectiveOperationException e) {
      throw new SQLException(e);
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private static void attempt(Sql.Action step, Throwable reason) {
    try {
      step.run();
    } catch (Throwable e) {
      if (e != reason) {
        reason.addSuppressed(e);
      }
    }
  }
}
