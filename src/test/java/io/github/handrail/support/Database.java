package io.github.handrail.support;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Assumptions;

/** The databases that the tests run on. The servers are found through the environment. */
public enum Database implements TestDatabase.Source {
  H2,
  SQLITE,
  POSTGRESQL,
  MARIADB,
  MYSQL,
  /** Stands for a database that Handrail does not know. It cannot store idempotency keys. */
  HSQLDB;

  /** MariaDB through MySQL's driver. */
  public static final TestDatabase.Source MARIADB_WITH_CONNECTOR_J =
      () ->
          new TestDatabase(
              MARIADB,
              url ->
                  url.replace("jdbc:mariadb:", "jdbc:mysql:")
                      .replace("sslMode=disable", "sslMode=DISABLED"));

  private static final Set<Database> REPORTED_MISSING = ConcurrentHashMap.newKeySet();

  /** Creates an empty database that no other test sees. Skips the test if the server is missing. */
  @Override
  public TestDatabase open() {
    return new TestDatabase(this, url -> url);
  }

  /** Whether this database is reached over the network. */
  public boolean isServer() {
    return this == POSTGRESQL || isMySqlFamily();
  }

  public boolean isMySqlFamily() {
    return this == MARIADB || this == MYSQL;
  }

  String serverUrl() {
    String variable = "HANDRAIL_" + (this == POSTGRESQL ? "POSTGRES" : name()) + "_URL";
    String url = System.getenv(variable);
    if (url != null && !url.isBlank()) {
      return url;
    }
    String advice = "set " + variable + " to a JDBC URL with credentials, or run .ci/run";
    if (Boolean.parseBoolean(System.getenv("HANDRAIL_REQUIRE_SERVERS"))) {
      throw new AssertionError("The " + this + " tests are required: " + advice);
    }
    String line = "Skipped the " + this + " tests: " + advice;
    if (REPORTED_MISSING.add(this)) {
      System.out.println(line);
    }
    return Assumptions.abort(line);
  }
}
