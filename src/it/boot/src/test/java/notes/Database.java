package notes;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import java.util.UUID;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** Gives a test's context a database that is its alone. */
abstract class Database implements ApplicationContextInitializer<ConfigurableApplicationContext> {
  private static String freshName() {
    return "notes_" + UUID.randomUUID().toString().replace("-", "");
  }

  abstract Map<String, String> properties();

  @Override
  public void initialize(ConfigurableApplicationContext context) {
    TestPropertyValues.of(properties())
        .and("spring.test.database.replace=none", "spring.datasource.hikari.minimum-idle=0")
        .applyTo(context);
  }

  static class PostgreSql extends Database {
    /** Makes a schema, which is dropped when the tests end. */
    static String freshUrl() {
      String server =
          requireNonNull(System.getenv("HANDRAIL_POSTGRES_URL"), "Set HANDRAIL_POSTGRES_URL");
      String schema = freshName();
      var jdbc = new JdbcTemplate(new DriverManagerDataSource(server));
      jdbc.execute("create schema " + schema);
      Runtime.getRuntime()
          .addShutdownHook(new Thread(() -> jdbc.execute("drop schema " + schema + " cascade")));
      return server + (server.contains("?") ? "&" : "?") + "currentSchema=" + schema;
    }

    @Override
    Map<String, String> properties() {
      return Map.of("spring.datasource.url", freshUrl());
    }
  }

  /** It cannot hold idempotency keys, so it gets no table for them. */
  static class Hsqldb extends Database {
    @Override
    Map<String, String> properties() {
      return Map.of(
          "spring.datasource.url",
          "jdbc:hsqldb:mem:" + freshName() + ";hsqldb.tx=mvcc",
          "spring.sql.init.schema-locations",
          "classpath:schema.sql");
    }
  }
}
