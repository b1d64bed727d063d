package io.github.handrail.example;

import io.github.handrail.FailureException;
import io.github.handrail.IdempotencyOptions;
import io.github.handrail.Registry;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.concurrent.CountDownLatch;
import javax.sql.DataSource;

/** Runs the file store as a demo, as a server, or as a sweep alone. See docs/example.md. */
public final class Main {
  private Main() {}

  /** Exits with 0, with 1 if the work failed, or with 2 for bad arguments. */
  public static void main(String[] args) {
    System.exit(run(System.out, System.err, args));
  }

  static int run(PrintStream out, PrintStream err, String... args) {
    try {
      Arguments arguments = Arguments.parse(args);
      switch (arguments.command()) {
        case "serve" -> serve(arguments, out);
        case "sweep" -> sweep(arguments, out);
        default -> Demo.run(arguments, out);
      }
      return 0;
    } catch (IllegalArgumentException e) {
      err.println(e.getMessage());
      err.print(Arguments.USAGE);
      return 2;
    } catch (FailureException e) {
      err.println("Failed: " + e.failure().message());
      e.failure().cause().ifPresent(err::println);
      return 1;
    } catch (Exception e) {
      err.println("Failed: " + e);
      return 1;
    }
  }

  private static void sweep(Arguments arguments, PrintStream out) throws IOException, SQLException {
    if (!Files.isDirectory(arguments.folder().resolve("blobs"))) {
      throw new IllegalArgumentException(
          "There is no store in " + arguments.folder() + ": name the folder that serve was given");
    }
    try (var pool = Pools.open(arguments.url(), arguments.folder());
        Registry registry = Registry.builder().dataSource(pool).build()) {
      Path blobs = blobFolder(arguments, pool);
      if (!Files.isDirectory(blobs)) {
        throw new IllegalArgumentException(
            "The blobs in " + arguments.folder() + " belong to another database");
      }
      var report = FileStore.register(registry, new FolderBlobStore(blobs)).runFully();
      out.println("Blobs purged: " + report.purged());
      if (report.failed() > 0) {
        throw new IOException(report.failed() + " could not be deleted; -Dlog=WARN shows why");
      }
    }
  }

  private static void serve(Arguments arguments, PrintStream out)
      throws IOException, SQLException, InterruptedException {
    var meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    var stop = new CountDownLatch(1);
    var stopped = new CountDownLatch(1);
    // Closed in reverse: requests stop, then hooks drain, and only then does the pool go.
    try (var pool = Pools.open(arguments.url(), arguments.folder());
        Registry registry =
            Registry.builder()
                .dataSource(pool)
                .meterRegistry(meters)
                .idempotency(IdempotencyOptions.defaults().withCreateTable(true))
                .build()) {
      FileSchema.create(pool);
      FileStore.register(registry, new FolderBlobStore(blobFolder(arguments, pool))).runFully();
      try (var server = new FileServer(registry, meters::scrape, arguments.port())) {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> stopAndWait(stop, stopped)));
        out.println("Serving on http://127.0.0.1:" + server.port() + " until Ctrl-C");
        stop.await();
      }
    } finally {
      stopped.countDown();
    }
  }

  /** The JVM halts when its shutdown hooks return, so this one waits for the registry to close. */
  private static void stopAndWait(CountDownLatch stop, CountDownLatch stopped) {
    stop.countDown();
    try {
      stopped.await();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static Path blobFolder(Arguments arguments, DataSource database) throws SQLException {
    return arguments.folder().resolve("blobs").resolve(FileSchema.storeId(database).toString());
  }
}
