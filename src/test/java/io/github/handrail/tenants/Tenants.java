package io.github.handrail.tenants;

import io.github.handrail.IdempotencyOptions;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.support.Database;
import io.github.handrail.support.TestDatabase;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import javax.sql.DataSource;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;

/** Several databases, each with a table of writes and a pool that can lose a commit's reply. */
final class Tenants implements AutoCloseable {
  final Map<String, TestDatabase> databases = new LinkedHashMap<>();
  final Map<String, DataSource> pools = new LinkedHashMap<>();

  /** The tenant to which {@link #router} leads on this thread. */
  final ThreadLocal<String> current = new ThreadLocal<>();

  /** Set it to lose the reply to this thread's next commit. */
  final ThreadLocal<Boolean> loseNextReply = ThreadLocal.withInitial(() -> false);

  Tenants(Database kind, int count, int poolSize) {
    for (int i = 0; i < count; i++) {
      TestDatabase db = kind.open();
      databases.put("t" + i, db);
      db.execute(
          "create table writes (id int, step varchar(9), tenant varchar(9), who varchar(9))");
      DataSource pool = db.pool(poolSize, true);
      Registry.builder()
          .dataSource(pool)
          .idempotency(IdempotencyOptions.defaults().withCreateTable(true))
          .build()
          .close();
      pools.put("t" + i, unreliable(pool));
    }
  }

  static RequestContext request(String tenant) {
    return RequestContext.builder().userId("u" + tenant).org(tenant, null, null).build();
  }

  static String of(RequestContext request) {
    return request.org().orElseThrow().id();
  }

  /** Spring's routing data source, with no default: a thread with no tenant gets no connection. */
  DataSource router() {
    var router =
        new AbstractRoutingDataSource() {
          @Override
          protected Object determineCurrentLookupKey() {
            return current.get();
          }
        };
    router.setTargetDataSources(new HashMap<>(pools));
    router.afterPropertiesSet();
    return router;
  }

  <T> T as(String tenant, Callable<T> work) throws Exception {
    String before = current.get();
    current.set(tenant);
    try {
      return work.call();
    } finally {
      current.set(before);
    }
  }

  /** Carries the tenant to another thread, as an application's task decorator does. */
  Runnable carry(Runnable task) {
    String tenant = current.get();
    return () -> {
      current.set(tenant);
      try {
        task.run();
      } finally {
        current.remove();
      }
    };
  }

  private DataSource unreliable(DataSource pool) {
    return new DelegatingDataSource(pool) {
      @Override
      public Connection getConnection() throws SQLException {
        Connection real = super.getConnection();
        InvocationHandler lossy =
            (proxy, method, args) -> {
              Object result;
              try {
                result = method.invoke(real, args);
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
              if (method.getName().equals("commit") && loseNextReply.get()) {
                loseNextReply.set(false);
                throw new SQLException("The reply was lost", "08006");
              }
              return result;
            };
        return (Connection)
            Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Connection.class}, lossy);
      }
    };
  }

  @Override
  public void close() {
    databases.values().forEach(TestDatabase::close);
  }
}
