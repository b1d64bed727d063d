package io.github.handrail.support;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Assumptions;

/** The databases that the tests run on. The two servers are found through the environment. */
public enum Database {
  H2,
  SQLITE,
  POSTGRESQL,
  MARIADB;

  private static final Set<Database> REPORTED_MISSING = ConcurrentHashMap.newKeySet();

  /** Creates an empty database that no other test sees. Skips the test if the server is missing. */
  public TestDatabase open() {
    return new TestDatabase(this);
  }

  /** Whether this database is reached over the network. */
  public boolean isServer() {
    return this == POSTGRESQL || this == MARIADB;
  }

  String serverUrl() {
    String variable = this == POSTGRESQL ? "HANDRAIL_POSTGRES_URL" : "HANDRAIL_MARIADB_URL";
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
