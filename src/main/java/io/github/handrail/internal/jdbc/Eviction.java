package io.github.handrail.internal.jdbc;

import io.github.handrail.internal.dialect.Sql;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Takes a connection out of service, which JDBC has no one call for. */
public final class Eviction {
  private static final String HIKARI = "com.zaxxer.hikari.HikariDataSource";

  private Eviction() {}

  /** Tries every step, adding their errors to {@code reason}. */
  public static void discard(
      @Nullable DataSource pool, Connection pooled, @Nullable Throwable reason) {
    // First, because a pool that resets a live connection may commit it; closing one never does.
    attempt(() -> pooled.unwrap(Connection.class).abort(Runnable::run), reason);
    attempt(() -> pooled.unwrap(Connection.class).close(), reason);

    if (pool != null) {
      attempt(() -> evictFromHikari(pool, pooled), reason);
    }
    attempt(() -> evictFromAgroal(pooled), reason);
    // Other pools drop a connection once they have seen it fail.
    attempt(() -> pooled.createStatement().close(), null);
    attempt(pooled::close, reason);
  }

  /**
   * Cuts a connection off from its server, which its owner's rollback then finds out. It does
   * nothing to one that is not borrowed yet, or is back in its pool.
   */
  static void abort(Database database, Connection pooled, boolean onlyIfRemote) {
    try {
      Connection driver = driverOf(pooled);
      if (driver != null && (!onlyIfRemote || database.dialect(driver).isRemote())) {
        attempt(() -> evictFromAgroal(pooled), null);
        database.dialect(driver).beforeAbort(driver);
        driver.abort(Runnable::run);
      }
    } catch (Throwable e) {
      // It is broken or closed already.
    }
  }

  /**
   * Looks inside two wrappers that a second thread must not call. c3p0's would wait for the very
   * call that is to be aborted, and Spring's lazy one would borrow a connection of its own.
   */
  private static @Nullable Connection driverOf(Connection pooled)
      throws SQLException, IllegalAccessException {
    Object wrapper =
        Proxy.isProxyClass(pooled.getClass()) ? Proxy.getInvocationHandler(pooled) : pooled;
    String type = wrapper.getClass().getName();
    if (type.startsWith("com.mchange.")) {
      return (Connection) Sql.field(wrapper, "inner");
    } else if (type.startsWith("org.springframework.jdbc.")) {
      return Sql.field(wrapper, "target") instanceof Connection target ? driverOf(target) : null;
    }
    return pooled.unwrap(Connection.class);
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

  /** Agroal checks nothing by default, and would lend the dead connection out for ever. */
  private static void evictFromAgroal(Connection pooled) throws SQLException {
    try {
      Object handler = Enlistment.agroalHandler(pooled);
      if (handler != null) {
        handler.getClass().getMethod("setFlushOnly").invoke(handler);
      }
    } catch (ReflectiveOperationException e) {
      throw new SQLException(e);
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private static void attempt(Sql.Action step, @Nullable Throwable reason) {
    try {
      step.run();
    } catch (Throwable e) {
      if (reason != null && e != reason) {
        reason.addSuppressed(e);
      }
    }
  }
}
