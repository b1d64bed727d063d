package io.github.handrail.example;

import io.github.handrail.Handler;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * Deletes the blobs that no live file needs. It is idempotent and keeps nothing in memory, so any
 * number of threads and JVMs may run it at once. Each step is a handler, which gives it a
 * transaction, a span and meters, and one connection at a time.
 */
public final class BlobSweep {
  private static final RequestContext SWEEP = RequestContext.builder().userId("sweep").build();

  /** How many blobs one run deleted, and how many it could not. */
  public record Report(int purged, int failed) {}

  private final BlobStore blobs;
  private final Handler<PurgeBatch.Input, PurgeBatch.Output> purgeBatch;
  private final Handler<List<UUID>, Set<UUID>> findOrphans;
  private final Handler<UUID, Void> tombstoneOrphan;

  BlobSweep(Registry registry, BlobStore blobs) {
    this.blobs = blobs;
    purgeBatch = registry.register(new PurgeBatch(blobs));
    findOrphans = registry.register(new FindOrphans());
    tombstoneOrphan = registry.register(new TombstoneOrphan());
  }

  /**
   * Purges the tombstones, except those that failed within the last minute. This is cheap enough to
   * run after every delete.
   *
   * @throws io.github.handrail.FailureException if the database fails
   */
  public Report run() {
    return purge(false);
  }

  /**
   * Purges every tombstone, and every blob that a failed store left behind. This lists the whole
   * blob store, so it is for start-up and for a scheduler.
   *
   * @throws io.github.handrail.FailureException if the database fails
   */
  public Report runFully() throws IOException {
    try (Stream<UUID> listing = blobs.list()) {
      Iterator<UUID> ids = listing.iterator();
      while (ids.hasNext()) {
        for (UUID suspect : findOrphans.handle(nextBatch(ids), SWEEP).orElseThrow()) {
          // If this fails, the blob stays: its store has committed, or the next run will decide.
          var unused = tombstoneOrphan.handle(suspect, SWEEP);
        }
      }
    }
    return purge(true);
  }

  private Report purge(boolean retryNow) {
    int purged = 0;
    int failed = 0;
    // Going through the ids in order tries each blob once, so those that fail block no others.
    UUID after = Jdbc.BEFORE_FIRST;
    while (true) {
      var batch = purgeBatch.handle(new PurgeBatch.Input(after, retryNow), SWEEP).orElseThrow();
      purged += batch.claimed().size() - batch.failed();
      failed += batch.failed();
      if (batch.claimed().size() < PurgeBatch.SIZE) {
        return new Report(purged, failed);
      }
      after = batch.claimed().get(PurgeBatch.SIZE - 1);
    }
  }

  private static List<UUID> nextBatch(Iterator<UUID> ids) {
    List<UUID> batch = new ArrayList<>();
    while (ids.hasNext() && batch.size() < PurgeBatch.SIZE) {
      batch.add(ids.next());
    }
    return batch;
  }
}
