package io.github.handrail.dialects;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.HandlerOptions;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.support.Database;
import io.github.handrail.support.Sql;
import io.github.handrail.support.TestDatabase;
import io.github.handrail.support.TestHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;

/** A database with an empty table of items, and a registry on it. */
abstract class Fixture {
  static final RequestContext USER = RequestContext.builder().userId("u1").build();

  interface Work {
    void run(Connection connection) throws Exception;
  }

  TestDatabase db;
  Registry registry;

  /** Takes the name of a {@link Database}, or {@code CONNECTOR_J} for that driver on MariaDB. */
  void open(String name) {
    db =
        (name.equals("CONNECTOR_J") ? Database.MARIADB_WITH_CONNECTOR_J : Database.valueOf(name))
            .open();
    db.execute("create table items (id int primary key)");
  }

  void start(String name) {
    open(name);
    connect(db.pool());
  }

  void connect(DataSource pool) {
    registry = Registry.builder().dataSource(pool).build();
  }

  /** A pool whose driver has further settings. */
  DataSource poolWith(String settings) {
    return db.pool(config -> config.setDataSource(TestDatabase.driver(db.url() + "&" + settings)));
  }

  /** A pool whose database claims to be another. */
  DataSource poolPosingAs(String product, String version) {
    var answers = Map.of("getDatabaseProductName", product, "getDatabaseProductVersion", version);
    return (DataSource) posing(DataSource.class, db.pool(), answers);
  }

  private static Object posing(Class<?> type, Object real, Map<String, String> answers) {
    return Proxy.newProxyInstance(
        Fixture.class.getClassLoader(),
        new Class<?>[] {type},
        (proxy, method, args) -> {
          if (answers.containsKey(method.getName())) {
            return answers.get(method.getName());
          }
          try {
            Object result = method.invoke(real, args);
            Class<?> returned = method.getReturnType();
            boolean leadsOn = returned == Connection.class || returned == DatabaseMetaData.class;
            return leadsOn ? posing(returned, result, answers) : result;
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        });
  }

  @AfterEach
  void close() {
    if (registry != null) {
      registry.close();
    }
    if (db != null) {
      db.close();
    }
  }

  /** Calls a mutation that inserts item 1 and then does the work. */
  Result<Void> mutate(Work work) {
    return call(
        HandlerOptions.mutation(),
        connection -> {
          Sql.update(connection, "insert into items values (1)");
          work.run(connection);
        });
  }

  Result<Void> call(HandlerOptions options, Work work) {
    return TestHandler.<Void, Void>of(
            "Call" + UUID.randomUUID(),
            (unused, ctx) -> {
              work.run(ctx.connection());
              return Result.ok();
            })
        .options(options)
        .register(registry)
        .handle(null, USER);
  }

  static Work running(String sql) {
    return connection -> execute(connection, sql);
  }

  static Work throwing(Exception e) {
    return connection -> {
      throw e;
    };
  }

  static void execute(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  List<Long> items() {
    return db.longs("select id from items order by id");
  }

  void assertCommitted(Result<?> result) {
    if (result instanceof Result.Failure<?> failure) {
      throw new AssertionError("Expected a success, got " + failure, failure.cause().orElse(null));
    }
    assertThat(items()).contains(1L);
    db.execute("delete from items");
  }

  /** Asserts a failure with this code that left no item behind. */
  Result.Failure<?> assertFailed(Result<?> result, String code) {
    assertThat(result).isInstanceOf(Result.Failure.class);
    var failure = (Result.Failure<?>) result;
    assertThat(failure.code()).as("%s from %s", failure, failure.cause()).isEqualTo(code);
    assertThat(items()).isEmpty();
    return failure;
  }

  void assertRefused(Result<?> result, String advice) {
    assertThat(assertFailed(result, "UNHANDLED_EXCEPTION").message()).contains(advice);
  }
}
