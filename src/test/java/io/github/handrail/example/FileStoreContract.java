package io.github.handrail.example;

import static io.github.handrail.example.FaultyBlobStore.throwing;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.handrail.FailureException;
import io.github.handrail.InputError;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.Status;
import io.github.handrail.example.BlobSweep.Report;
import io.github.handrail.support.Database;
import io.github.handrail.support.Faults;
import io.github.handrail.support.Signal;
import io.github.handrail.support.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the file store promises on each database. */
abstract class FileStoreContract {
  private static final RequestContext ALICE = user("alice");
  private static final byte[] CONTENT = "hello".getBytes(UTF_8);
  private static final String PENDING = "files where deleted_at is not null and purged_at is null";

  private final Database kind;
  private final Faults faults = new Faults();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Registry> nodes = new ArrayList<>();
  private final Signal reached = new Signal();
  private final Signal release = new Signal();
  @TempDir private Path folder;
  private TestDatabase db;
  private FaultyBlobStore blobs;
  private Registry registry;
  private BlobSweep sweep;

  FileStoreContract(Database kind) {
    this.kind = kind;
  }

  @BeforeEach
  void open() throws Exception {
    db = kind.open();
    FileSchema.create(db.pool(1, false));
    blobs = new FaultyBlobStore(new FolderBlobStore(folder));
    sweep = startNode();
    registry = nodes.get(0);
  }

  /** Each node has one connection, so a thread that wanted two would fail. */
  private BlobSweep startNode() {
    var pool =
        db.pool(
            config -> {
              config.setDataSource(faults.wrap(TestDatabase.driver(db.url())));
              config.setMaximumPoolSize(1);
            });
    Registry node = Registry.builder().dataSource(pool).build();
    nodes.add(node);
    return FileStore.register(node, blobs);
  }

  @AfterEach
  void close() {
    release.fire();
    threads.shutdown();
    nodes.forEach(Registry::close);
    if (db != null) {
      db.close();
    }
  }

  @Test
  void keepsAnyNameAsTextAndNeverAsAPath() throws IOException {
    String name = "../../it's \"naïve\" 📄'); --";
    FileInfo file = registry.dispatch(new StoreFile.Input(name, CONTENT), ALICE).orElseThrow();

    assertThat(list(null, ALICE)).containsExactly(new FileInfo(file.id(), name, CONTENT.length));
    assertThat(read(file.id(), ALICE).orElseThrow()).isEqualTo(CONTENT);
    try (Stream<Path> paths = Files.list(folder)) {
      assertThat(paths).containsExactly(folder.resolve(file.id().toString()));
    }
  }

  @Test
  void refusesBadInputAndNamesThePlace() throws IOException {
    for (String name : new String[] {null, " ", "a\0b", "\ud800", "x".repeat(1025)}) {
      assertThat(pointers(registry.dispatch(new StoreFile.Input(name, CONTENT), ALICE)))
          .containsExactly("/name");
    }
    for (byte[] content : new byte[][] {null, new byte[StoreFile.MAX_BYTES + 1]}) {
      assertThat(pointers(registry.dispatch(new StoreFile.Input("a", content), ALICE)))
          .containsExactly("/content");
    }
    assertThat(pointers(read(null, ALICE))).containsExactly("/id");
    assertThat(pointers(delete(null, ALICE))).containsExactly("/id");
    assertThat(stored()).isEmpty();
  }

  @Test
  void showsAFileToItsOwnerAlone() throws IOException {
    UUID id = store().orElseThrow();
    var nobody = RequestContext.builder().scopes(FileStore.WRITE).build();

    assertThat(list(null, user("bob"))).isEmpty();
    assertThat(read(id, user("bob")).status()).isEqualTo(Status.FORBIDDEN);
    assertThat(delete(id, user("bob")).status()).isEqualTo(Status.FORBIDDEN);
    assertThat(delete(id, nobody).status()).isEqualTo(Status.UNAUTHENTICATED);
    assertThat(sweep.runFully()).isEqualTo(new Report(0, 0));
    assertThat(stored()).containsExactly(id);
  }

  @Test
  void listsPageByPage() throws IOException {
    List<UUID> ids = seed(101, "null");

    List<FileInfo> first = list(null, ALICE);
    List<FileInfo> second = list(first.get(99).id(), ALICE);

    assertThat(second).hasSize(1);
    assertThat(Stream.concat(first.stream(), second.stream()).map(FileInfo::id))
        .containsExactlyInAnyOrderElementsOf(ids);
  }

  @Test
  void purgesADeletedFileAfterTheCommit() throws IOException {
    UUID kept = store().orElseThrow();
    UUID id = store().orElseThrow();

    delete(id, ALICE).orElseThrow();
    assertThat(registry.awaitHooks(Signal.PATIENCE)).isTrue();

    assertThat(stored()).containsExactly(kept);
    assertThat(db.count("files where purged_at is not null")).isOne();
    assertThat(list(null, ALICE)).extracting(FileInfo::id).containsExactly(kept);
    assertThat(read(id, ALICE).status()).isEqualTo(Status.NOT_FOUND);
    assertThat(delete(id, ALICE).status()).isEqualTo(Status.NOT_FOUND);
  }

  @Test
  void purgesEveryFileOfABurstThoughHooksAreDropped() throws Exception {
    List<Callable<Status>> deletes = new ArrayList<>();
    seed(50, "null").forEach(id -> deletes.add(() -> delete(id, ALICE).status()));

    for (Future<Status> status : threads.invokeAll(deletes)) {
      assertThat(status.get()).isEqualTo(Status.OK);
    }

    assertThat(registry.awaitHooks(Signal.PATIENCE)).isTrue();
    assertThat(stored()).isEmpty();
  }

  @Test
  void sweepsOnManyNodesDeleteEachBlobOnce() throws Exception {
    List<UUID> ids = seed(2 * ClaimBatch.SIZE + 50, "current_timestamp");
    Queue<UUID> deleted = new ConcurrentLinkedQueue<>();
    blobs.beforeDelete = deleted::add;

    int purged = 0;
    List<Callable<Report>> sweeps = List.of(sweep::run, startNode()::run, startNode()::run);
    for (Future<Report> report : threads.invokeAll(sweeps)) {
      purged += report.get().purged();
    }

    assertThat(purged).isEqualTo(ids.size());
    assertThat(deleted).containsExactlyInAnyOrderElementsOf(ids);
    assertThat(db.count(PENDING)).isZero();
  }

  @Test
  void aStalledSweepDoesNotHoldUpAnother() throws Exception {
    UUID stuck = seed(1, "current_timestamp").get(0);
    blobs.beforeDelete = this::stall;
    Future<Report> stalled = threads.submit(sweep::run);
    reached.await();
    blobs.beforeDelete = FaultyBlobStore.NONE;
    seed(3, "current_timestamp");

    assertThat(startNode().run()).isEqualTo(new Report(3, 0));
    assertThat(stored()).containsExactly(stuck);
    release.fire();
    assertThat(stalled.get()).isEqualTo(new Report(1, 0));
  }

  @Test
  void moreThanABatchOfFailingBlobsBlocksNoOtherAndIsRetriedLater() throws IOException {
    List<UUID> failing = seed(ClaimBatch.SIZE + 1, "current_timestamp");
    seed(5, "current_timestamp");
    blobs.beforeDelete =
        id -> {
          if (failing.contains(id)) {
            throw new IOException("refused");
          }
        };

    assertThat(sweep.run()).isEqualTo(new Report(5, failing.size()));
    assertThat(sweep.run()).as("fresh failures are left alone").isEqualTo(new Report(0, 0));
    db.execute("update files set failed_at = failed_at - interval '2' minute");
    assertThat(sweep.run()).isEqualTo(new Report(0, failing.size()));
    blobs.beforeDelete = FaultyBlobStore.NONE;
    assertThat(sweep.runFully()).isEqualTo(new Report(failing.size(), 0));
    assertThat(stored()).isEmpty();
  }

  @Test
  void aSweepHoldsNoConnectionOrRowLockWhileTheBlobStoreStalls() throws Exception {
    UUID id = store().orElseThrow();
    blobs.beforeDelete = this::stall;
    delete(id, ALICE).orElseThrow();
    reached.await();

    assertThat(list(null, ALICE)).as("the node's only connection is free").isEmpty();
    assertThat(db.strings("select id from files for update nowait")).containsExactly(id.toString());
    release.fire();
    assertThat(registry.awaitHooks(Signal.PATIENCE)).isTrue();
    assertThat(db.count(PENDING)).isZero();
  }

  @Test
  void takesOverTheClaimOfASweepThatEndedBeforeItsMark() throws IOException {
    seed(2, "current_timestamp");
    faults.before(Faults.sql("update files set purged_at"), Faults.raise(lostConnection()));
    assertThatThrownBy(sweep::run).isInstanceOf(FailureException.class);

    db.execute("update files set failed_at = failed_at - interval '2' minute");

    assertThat(sweep.run()).isEqualTo(new Report(2, 0));
    assertThat(db.count(PENDING)).isZero();
  }

  @Test
  void finishesABatchWhoseCommitFailed() throws IOException {
    seed(2, "current_timestamp");
    faults.before(Faults.commit(), Faults.raise(lostConnection()));

    assertThatThrownBy(sweep::run).isInstanceOf(FailureException.class);

    assertThat(db.count(PENDING)).isEqualTo(2);
    assertThat(sweep.run()).isEqualTo(new Report(2, 0));
  }

  @Test
  void collectsTheBlobOfAStoreThatRolledBackEvenIfItLandsLate() throws IOException {
    blobs.afterPut = throwing(new IOException("disk full"));
    assertThat(store().status()).isEqualTo(Status.UNHANDLED_EXCEPTION);
    assertThat(db.count("files")).isZero();
    UUID orphan = stored().get(0);

    assertThat(sweep.runFully()).isEqualTo(new Report(1, 0));
    new FolderBlobStore(folder).put(orphan, CONTENT);
    assertThat(sweep.runFully()).isEqualTo(new Report(1, 0));
    assertThat(stored()).isEmpty();
  }

  @Test
  void afterAnUnknownOutcomeKeepsTheBlobOnlyIfTheRowCommitted() throws IOException {
    faults.before(Faults.commit(), Faults.raise(lostConnection()));
    assertThat(store().status()).isEqualTo(Status.OUTCOME_UNKNOWN);
    faults.after(Faults.commit(), Faults.raise(lostConnection()));
    assertThat(store().status()).isEqualTo(Status.OUTCOME_UNKNOWN);

    assertThat(sweep.runFully()).isEqualTo(new Report(1, 0));

    assertThat(list(null, ALICE)).hasSize(1).extracting(FileInfo::id).isEqualTo(stored());
  }

  @Test
  void leavesTheBlobOfAStoreThatHangs() throws Exception {
    Future<Result<UUID>> running = storeThatStalls();

    assertThat(startNode().runFully()).isEqualTo(new Report(0, 0));

    release.fire();
    assertThat(read(running.get().orElseThrow(), ALICE).orElseThrow()).isEqualTo(CONTENT);
  }

  @Test
  void leavesTheBlobOfAStoreThatCommitsDuringTheSweep() throws Exception {
    Future<Result<UUID>> running = storeThatStalls();
    faults.before(
        Faults.sql("update files set purged_at = null"),
        () -> {
          release.fire();
          running.get().orElseThrow();
        });

    assertThat(startNode().runFully()).isEqualTo(new Report(0, 0));

    assertThat(faults.isSpent()).isTrue();
    assertThat(read(running.get().orElseThrow(), ALICE).orElseThrow()).isEqualTo(CONTENT);
  }

  @Test
  void tellsAReadThatADeleteOvertookFromLostData() throws IOException {
    UUID id = store().orElseThrow();
    blobs.delete(id);
    assertThat(read(id, ALICE).status()).isEqualTo(Status.UNHANDLED_EXCEPTION);

    blobs.beforeGet = ignored -> db.execute("update files set deleted_at = current_timestamp");
    assertThat(read(id, ALICE).status()).isEqualTo(Status.NOT_FOUND);
  }

  @Test
  void leavesForeignFilesInTheBlobFolderAlone() throws IOException {
    Path foreign = Files.writeString(folder.resolve("1-2-3-4-5"), "not a blob");

    assertThat(sweep.runFully()).isEqualTo(new Report(0, 0));
    assertThat(foreign).exists();
  }

  @Test
  void keepsItsIdWhenTheSchemaIsCreatedAgain() throws SQLException {
    UUID id = FileSchema.storeId(db.pool());
    FileSchema.create(db.pool());

    assertThat(db.strings("select id from file_store")).containsExactly(id.toString());
  }

  private Future<Result<UUID>> storeThatStalls() {
    blobs.afterPut = this::stall;
    Future<Result<UUID>> running = threads.submit(this::store);
    reached.await();
    return running;
  }

  private void stall(UUID unusedId) {
    reached.fire();
    release.await();
  }

  /** Makes Alice's files behind the handlers' backs, so that no hook runs. */
  private List<UUID> seed(int count, String deletedAt) throws IOException {
    List<UUID> ids = Stream.generate(UUID::randomUUID).limit(count).toList();
    List<String> rows = new ArrayList<>();
    for (UUID id : ids) {
      Files.write(folder.resolve(id.toString()), CONTENT);
      rows.add("('" + id + "', 'alice', 'a', 5, " + deletedAt + ")");
    }
    db.execute(
        "insert into files (id, owner, name, size, deleted_at) values " + String.join(",", rows));
    return ids;
  }

  private Result<UUID> store() {
    return registry.dispatch(new StoreFile.Input("a.txt", CONTENT), ALICE).map(FileInfo::id);
  }

  private Result<byte[]> read(UUID id, RequestContext request) {
    return registry.dispatch(new ReadFile.Input(id), request);
  }

  private Result<Void> delete(UUID id, RequestContext request) {
    return registry.dispatch(new DeleteFile.Input(id), request);
  }

  private List<FileInfo> list(UUID after, RequestContext request) {
    return registry.dispatch(new ListFiles.Input(after), request).orElseThrow();
  }

  private List<UUID> stored() throws IOException {
    try (Stream<UUID> ids = blobs.list()) {
      return ids.toList();
    }
  }

  private static List<String> pointers(Result<?> result) {
    return ((Result.Failure<?>) result).inputErrors().stream().map(InputError::pointer).toList();
  }

  private static SQLException lostConnection() {
    return new SQLException("The connection was lost", "08006");
  }

  private static RequestContext user(String id) {
    return FileServer.user(id, FileStore.READ, FileStore.WRITE);
  }
}
