package io.github.handrail.support;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.util.DriverDataSource;
import java.io.File;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Properties;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import javax.sql.DataSource;
import org.assertj.core.util.Files;
import org.springframework.util.FileSystemUtils;

/**
 * An empty database of one test's own: a schema on PostgreSQL, a database on MariaDB and MySQL, a
 * file or memory otherwise. Closing it closes the pools and relays that it made, and drops it.
 */
public final class TestDatabase implements AutoCloseable {
  /** A kind of database, with a driver for it. */
  public interface Source {
    TestDatabase open();
  }

  private final Deque<AutoCloseable> cleanup = new ArrayDeque<>();
  private final Database kind;
  private final String url;
  private final HikariDataSource observer;

  TestDatabase(Database kind, UnaryOperator<String> chooseDriver) {
    this.kind = kind;
    String name = "handrail_" + UUID.randomUUID().toString().replace("-", "");
    String usual =
        switch (kind) {
          // Without "retry:", an interrupt during file I/O closes the database for every thread.
          case H2 -> "jdbc:h2:retry:" + scratchFile() + ";TRACE_LEVEL_FILE=0";
          case SQLITE ->
              "jdbc:sqlite:"
                  + scratchFile()
                  + "?journal_mode=WAL&synchronous=NORMAL&foreign_keys=true";
          case POSTGRESQL -> {
            String server = createOnServer("schema " + name, " cascade");
            yield server + (server.contains("?") ? "&" : "?") + "currentSchema=" + name;
          }
          case MARIADB, MYSQL ->
              createOnServer("database " + name, "").replaceFirst("(//[^/?]+)[^?]*", "$1/" + name);
          case HSQLDB -> {
            String memory = "jdbc:hsqldb:mem:" + name + ";user=sa;hsqldb.tx=mvcc";
            cleanup.push(() -> with(driver(memory), c -> Sql.update(c, "shutdown")));
            yield memory;
          }
        };
    url = chooseDriver.apply(usual);
    observer = pool(4, true);
  }

  private String scratchFile() {
    File folder = Files.newTemporaryFolder();
    cleanup.push(() -> FileSystemUtils.deleteRecursively(folder));
    return new File(folder, "db").getPath();
  }

  private String createOnServer(String object, String dropOptions) {
    String server = kind.serverUrl();
    with(driver(server), connection -> Sql.update(connection, "create " + object));
    cleanup.push(() -> with(driver(server), c -> Sql.update(c, "drop " + object + dropOptions)));
    return server;
  }

  public Database kind() {
    return kind;
  }

  /** The JDBC URL, credentials included. */
  public String url() {
    return url;
  }

  /** A data source that opens a new physical connection to {@code url} each time. */
  public static DataSource driver(String url) {
    return new DriverDataSource(url, null, new Properties(), null, null);
  }

  /** A HikariCP pool of up to ten connections with auto-commit on. */
  public HikariDataSource pool() {
    return pool(10, true);
  }

  public HikariDataSource pool(int size, boolean autoCommit) {
    return pool(
        config -> {
          config.setMaximumPoolSize(size);
          config.setAutoCommit(autoCommit);
        });
  }

  /** A pool with other settings. {@code setDataSource} puts a relay or faults beneath it. */
  public HikariDataSource pool(Consumer<HikariConfig> settings) {
    var config = new HikariConfig();
    config.setDataSource(driver(url));
    config.setMinimumIdle(0);
    settings.accept(config);
    var pool = new HikariDataSource(config);
    cleanup.push(pool);
    return pool;
  }

  /** A relay in front of this database's server. */
  public Relay relay() {
    var relay = new Relay(url);
    cleanup.push(relay);
    return relay;
  }

  /** Runs statements on an auto-commit connection that no pool under test lends. */
  public void execute(String... statements) {
    for (String sql : statements) {
      with(observer, connection -> Sql.update(connection, sql));
    }
  }

  /** The first column of a query, as committed. */
  public List<Long> longs(String sql, Object... parameters) {
    return with(observer, connection -> Sql.longs(connection, sql, parameters));
  }

  /** The first column of a query, as committed. */
  public List<String> strings(String sql, Object... parameters) {
    return with(observer, connection -> Sql.strings(connection, sql, parameters));
  }

  /** The number of committed rows in {@code from}: a table, perhaps with a where clause. */
  public long count(String from) {
    return longs("select count(*) from " + from).get(0);
  }

  @Override
  public void close() {
    try {
      while (!cleanup.isEmpty()) {
        cleanup.pop().close();
      }
    } catch (Exception e) {
      throw new IllegalStateException("Could not clean up the " + kind + " database", e);
    }
  }

  private static <T> T with(DataSource source, Work<T> work) {
    try (Connection connection = source.getConnection()) {
      return work.run(connection);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  private interface Work<T> {
    T run(Connection connection) throws SQLException;
  }
}
