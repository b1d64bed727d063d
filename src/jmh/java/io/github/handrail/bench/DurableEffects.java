package io.github.handrail.bench;

import static io.github.handrail.bench.Contender.HANDRAIL;

import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.example.BlobStore;
import io.github.handrail.example.DeleteFile;
import io.github.handrail.example.FileSchema;
import io.github.handrail.example.FileStore;
import io.github.handrail.support.Database;
import io.github.handrail.support.TestDatabase;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import javax.sql.DataSource;

/** Deletes files until every blob is gone and the database has no effect left to do. */
final class DurableEffects implements Run.Entrant, AutoCloseable {
  private static final String MODULITH = "Spring Modulith";

  interface Delete {
    void file(UUID id) throws Exception;
  }

  private final TestDatabase database = Database.POSTGRESQL.open();
  private final DataSource pool = database.pool(PostgresWrites.CONNECTIONS, true);
  private final Rig rig = new Rig(pool, Rig.Work.NONE);
  private final Blobs blobs = new Blobs(new ConcurrentHashMap<>());
  private Delete delete;
  private String tables = "files";
  private String done;
  private List<UUID> ids;

  private DurableEffects() throws SQLException {
    FileSchema.create(pool);
  }

  static void measure(Run run) throws Exception {
    try (var sweep = new DurableEffects();
        var events = new DurableEffects();
        Registry registry = WithHandrail.builder(sweep.rig).build();
        var modulith = new WithModulith(events.rig, events.blobs)) {
      FileStore.register(registry, sweep.blobs);
      var request = RequestContext.builder().userId(Rig.USER).scopes(FileStore.WRITE).build();
      sweep.delete = id -> registry.dispatch(new DeleteFile.Input(id), request).orElseThrow();
      sweep.done = "files where purged_at is not null";

      // Modulith keeps its own books, so it neither marks the row nor pays for the sweep's index.
      events.database.execute("drop index files_to_purge");
      events.delete = modulith::delete;
      events.tables = "files, event_publication";
      events.done = "event_publication where completion_date is not null";

      for (int threads : List.of(8, 32)) {
        Map<String, Run.Entrant> both = Map.of(HANDRAIL, sweep, MODULITH, events);
        var times = run.race(both, threads, 3_000, threads == 8 ? 14 : 1, 5);
        String work = PostgresWrites.withThreads("A durable effect on PostgreSQL", threads);
        run.report().faster(work, times.get(HANDRAIL), times.get(MODULITH), 3);
      }
    }
  }

  @Override
  public void prepare(int calls) {
    database.execute("truncate " + tables);
    String insert =
        """
        insert into files (id, owner, name, size)
        select gen_random_uuid(), ?, 'file', 0 from generate_series(1, ?) returning id
        """;
    ids = database.strings(insert, Rig.USER, calls).stream().map(UUID::fromString).toList();
    ids.forEach(id -> blobs.put(id, new byte[0]));
    database.execute("analyze files");
  }

  @Override
  public void call(int index) throws Exception {
    delete.file(ids.get(index));
  }

  @Override
  public void finish(int calls) throws InterruptedException {
    // Asking the database all along would take CPU from it, so first wait for the blobs.
    for (int millis = 0; !blobs.contents.isEmpty() && millis < 60_000; millis++) {
      Thread.sleep(1);
    }
    Verify.reaches("effects recorded as done", calls, () -> database.count(done));
  }

  @Override
  public void verify(int calls) {
    Verify.equal("tombstones", (long) calls, database.count("files where deleted_at is not null"));
    Verify.equal("blobs left", 0, blobs.contents.size());
  }

  @Override
  public void close() {
    database.close();
  }

  private record Blobs(Map<UUID, byte[]> contents) implements BlobStore {
    @Override
    public void put(UUID id, byte[] content) {
      contents.put(id, content);
    }

    @Override
    public Optional<byte[]> get(UUID id) {
      return Optional.ofNullable(contents.get(id));
    }

    @Override
    public void delete(UUID id) {
      contents.remove(id);
    }

    @Override
    public Stream<UUID> list() {
      return contents.keySet().stream();
    }
  }
}
