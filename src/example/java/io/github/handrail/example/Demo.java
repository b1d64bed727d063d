package io.github.handrail.example;

import static io.github.handrail.example.FaultyBlobStore.throwing;

import io.github.handrail.CallOptions;
import io.github.handrail.Cancellation;
import io.github.handrail.HandlerContext;
import io.github.handrail.Interceptor;
import io.github.handrail.Receipt;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.Status;
import java.io.IOException;
import java.io.PrintStream;
import java.net.SocketTimeoutException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import javax.sql.DataSource;

/**
 * A tour of the store. Each line shows a real result, and what the table and the blobs then hold.
 */
final class Demo {
  private static final String ROW = "%-46s %-24s %4s %4s %5s%n";
  private static final RequestContext ALICE = FileServer.user("alice", FileStore.WRITE);

  private final PrintStream out;
  private final DataSource pool;
  private final FaultyBlobStore blobs;
  private final DemoTelemetry telemetry;
  private volatile boolean loseHooks;

  private Demo(PrintStream out, DataSource pool, BlobStore blobs) {
    this.out = out;
    this.pool = pool;
    this.blobs = new FaultyBlobStore(blobs);
    this.telemetry = new DemoTelemetry(out);
  }

  static void run(Arguments arguments, PrintStream out) throws IOException, SQLException {
    var source = DemoFiles.in(arguments.folder());
    DemoScratch.with(
        arguments.url(),
        (pool, folder) -> new Demo(out, pool, new FolderBlobStore(folder)).tour(source));
  }

  private void tour(DemoFiles source) throws IOException, SQLException {
    try (var connection = pool.getConnection()) {
      String database = connection.getMetaData().getDatabaseProductName();
      out.printf("A file store on %s, filled from %s%n%n", database, source);
    }
    out.printf(ROW, "Step", "Result", "live", "dead", "blobs");
    String trace;
    try (Registry registry =
        telemetry.registry().dataSource(pool).interceptor(hookLoser()).build()) {
      FileStore.register(registry, blobs);
      FileInfo file = storeAll(registry, source);
      trace = delete(registry, file);
      failToStore(registry, source.read(0));
      loseAHook(registry, source.read(0));
    }
    try (Registry restarted = telemetry.registry().dataSource(pool).build()) {
      BlobSweep.Report report = FileStore.register(restarted, blobs).runFully();
      show("  after a restart and its sweep", report.purged() + " blobs purged");
    }
    out.println("(live: files; dead: tombstones that wait for the sweep; blobs: contents on disk)");
    out.printf("%nSpans of the committed delete%n");
    telemetry.printTrace(trace);
    out.printf("%nMeters%n");
    telemetry.printMeters("StoreFile", "DeleteFile", "ClaimBatch", "MarkPurged");
  }

  private FileInfo storeAll(Registry registry, DemoFiles source) throws IOException, SQLException {
    Result<FileInfo> last = null;
    for (int i = 0; i < source.count(); i++) {
      last = registry.dispatch(source.read(i), ALICE);
      last.orElseThrow();
    }
    show("Alice stores the files", last);
    return last.orElseThrow();
  }

  private String delete(Registry registry, FileInfo file) throws IOException, SQLException {
    var delete = new DeleteFile.Input(file.id());
    var reader = FileServer.user("alice", FileStore.READ);
    show("Denied: a delete without the scope", registry.dispatch(delete, reader));
    var bob = FileServer.user("bob", FileStore.WRITE);
    show("Denied: Bob deletes Alice's file", registry.dispatch(delete, bob));

    // Holds the purge back until the tombstone has been shown.
    var shown = new CompletableFuture<Void>();
    blobs.beforeDelete = id -> shown.join();
    Result<Void> deleted = registry.dispatch(delete, ALICE);
    try {
      show("Committed: Alice deletes it", deleted);
    } finally {
      shown.complete(null);
    }
    boolean done = registry.awaitHooks(Duration.ofMinutes(1));
    show("  after its hook has swept", done ? "" : "still running");
    return deleted.traceId();
  }

  private void failToStore(Registry registry, StoreFile.Input file)
      throws IOException, SQLException {
    blobs.afterPut = throwing(new IOException("The disk is full"));
    show("Rolled back: a write fails, leaving an orphan", registry.dispatch(file, ALICE));

    var cancellation = Cancellation.create();
    blobs.afterPut = FaultyBlobStore.NONE;
    blobs.beforePut =
        id -> {
          cancellation.cancel();
          cancellation.throwIfCanceled();
        };
    var cancellable = CallOptions.defaults().withCancellation(cancellation);
    show("Cancelled: Alice gives up on a store", registry.dispatch(file, ALICE, cancellable));

    blobs.beforePut = throwing(new SocketTimeoutException("No answer"));
    show("Timed out: the blob store does not answer", registry.dispatch(file, ALICE));
    blobs.beforePut = FaultyBlobStore.NONE;
  }

  private void loseAHook(Registry registry, StoreFile.Input file) throws IOException, SQLException {
    FileInfo stored = registry.dispatch(file, ALICE).orElseThrow();
    loseHooks = true;
    var deleted = registry.dispatch(new DeleteFile.Input(stored.id()), ALICE);
    show("Lost hook: a store, a delete, and no sweep", deleted);
  }

  /** Stands in for a crash between a commit and its hook. */
  private Interceptor hookLoser() {
    return new Interceptor() {
      @Override
      public Result<?> intercept(Invocation invocation) throws Exception {
        return invocation.proceed();
      }

      @Override
      public void aroundHook(Receipt<?, ?> receipt, HandlerContext ctx, Hook hook)
          throws Exception {
        if (!loseHooks) {
          hook.run();
        }
      }
    };
  }

  private void show(String step, Result<?> result) throws IOException, SQLException {
    Status status = result.status();
    String code = result.fold(value -> status.name(), Result.Failure::code);
    show(step, status.http() + " " + code);
  }

  private void show(String step, String outcome) throws IOException, SQLException {
    String sql =
        """
        select count(*) - count(deleted_at) as live, count(deleted_at) - count(purged_at) as dead
        from files
        """;
    try (var connection = pool.getConnection();
        var statement = connection.createStatement();
        var rows = statement.executeQuery(sql);
        var stored = blobs.list()) {
      rows.next();
      out.printf(ROW, step, outcome, rows.getLong("live"), rows.getLong("dead"), stored.count());
    }
  }
}
