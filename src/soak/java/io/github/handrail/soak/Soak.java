package io.github.handrail.soak;

import com.zaxxer.hikari.HikariDataSource;
import io.github.handrail.IdempotencyOptions;
import io.github.handrail.Registry;
import io.github.handrail.example.FileSchema;
import io.github.handrail.example.FileStore;
import io.github.handrail.example.FolderBlobStore;
import io.github.handrail.soak.Event.Gauge;
import io.github.handrail.soak.Event.Swept;
import io.github.handrail.support.Signal;
import io.github.handrail.support.Sql;
import io.github.handrail.support.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import javax.sql.DataSource;

/** The driver behind {@code .ci/soak}, which owns the servers. See docs/soak.md. */
final class Soak {
  /** A run goes on for this long at most, until every kind of fault has hit. */
  private static final int OVERTIME_SECONDS = 180;

  /** Starting, stopping and checking take seconds; longer than this, and something hangs. */
  private static final int PATIENCE_SECONDS = 300;

  private Soak() {}

  /** Takes the seconds, the seed, a folder for the record and one for the blobs. */
  public static void main(String[] args) throws Exception {
    int seconds = Integer.parseInt(args[0]);
    long seed = Long.parseLong(args[1]);
    Path record = Path.of(args[2], "record.jsonl");
    Path blobs = Path.of(args[3]);
    var journal = new Journal(record);
    Threads.exitOnUncaughtThrow();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> cleanUp(journal)));
    Threads.spawn(
        () -> {
          Threads.pause(1_000L * (seconds + OVERTIME_SECONDS + PATIENCE_SECONDS));
          throw new IllegalStateException("The run did not end");
        });

    for (int tenant = 0; tenant < Tenants.COUNT; tenant++) {
      createDatabase(Servers.primaryUrl(), tenant);
    }
    var cluster = new Cluster(System.getenv("HANDRAIL_PGBOUNCER_URL"), blobs, journal);
    System.out.printf("Soaking for %d s with seed %d; the record is %s%n", seconds, seed, record);
    long start = Threads.now();
    var clients = new Clients(cluster, seed);
    var over = new Signal();
    Thread chaos = Threads.spawn(() -> Chaos.run(cluster, clients, journal, seed, over));
    awaitEnough(journal, seconds);
    over.fire();
    chaos.join();
    clients.stop();
    System.out.printf("%9d  seconds of load%n", (Threads.now() - start) / 1_000);
    cluster.stop();
    // After this no commit is still on its way, and what remains has been through recovery.
    Servers.killPrimary();
    Servers.startPrimary();
    Snapshot snapshot = sweepAndLook(Servers.primaryUrl(), new FolderBlobStore(blobs), journal);
    History history = journal.history();
    var verdict =
        new Verdict(
            new Figures(history, seconds).with(snapshot).all(),
            Trend.of(history.all(Gauge.class).toList()),
            Checker.check(history, snapshot));
    verdict.print(System.out);
    System.exit(verdict.exitCode());
  }

  private static void createDatabase(String url, int tenant) throws SQLException {
    try (Connection server = TestDatabase.driver(url).getConnection()) {
      Sql.update(server, "create database " + Tenants.database(tenant));
    }
    DataSource database = TestDatabase.driver(Tenants.url(url, tenant));
    if (tenant == Tenants.WITH_FILES) {
      FileSchema.create(database);
    }
    try (Connection connection = database.getConnection()) {
      Bank.createTables(connection, tenant);
      Checkout.createTable(connection);
    }
    var keys = IdempotencyOptions.defaults().withCreateTable(true);
    Registry.builder().dataSource(database).idempotency(keys).build().close();
  }

  private static void awaitEnough(Journal journal, int seconds) {
    Threads.pause(1_000L * seconds);
    long end = Threads.now() + 1_000L * OVERTIME_SECONDS;
    while (Threads.now() < end
        && new Figures(journal.history(), seconds)
            .all().stream().anyMatch(Figures.Figure::tooFew)) {
      Threads.pause(5_000);
    }
  }

  private static Snapshot sweepAndLook(String url, FolderBlobStore blobs, Journal journal)
      throws IOException, SQLException {
    try (var pool = new HikariDataSource()) {
      pool.setJdbcUrl(Tenants.url(url, Tenants.WITH_FILES));
      pool.setMaximumPoolSize(2);
      try (Registry registry = Registry.builder().dataSource(pool).build()) {
        journal.add(new Swept(FileStore.register(registry, blobs).runFully().purged()));
        return Snapshot.take(url, blobs);
      }
    }
  }

  private static void cleanUp(Journal journal) {
    Thread.setDefaultUncaughtExceptionHandler((thread, causedByCleaningUp) -> {});
    journal.close();
    List<ProcessHandle> nodes = ProcessHandle.current().children().toList();
    nodes.forEach(ProcessHandle::destroyForcibly);
    nodes.forEach(node -> node.onExit().join());
  }
}
