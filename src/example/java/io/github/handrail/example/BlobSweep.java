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
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deletes the blobs that no live file needs. It is idempotent and keeps nothing in memory, so any
 * number of threads and JVMs may run it at once. Each step in the database is a handler, which
 * gives it a short transaction, a span and meters. The blob store is called between those steps, so
 * a slow one holds no connection and no row lock.
 */
public final class BlobSweep {
  private static final Logger log = LoggerFactory.getLogger(BlobSweep.class);
  private static final RequestContext SWEEP = RequestContext.builder().userId("sweep").build();

  /** How many blobs one run deleted, and how many it could not. */
  public record Report(int purged, int failed) {}

  private final BlobStore blobs;
  private final Handler<ClaimBatch.Input, List<UUID>> claimBatch;
  private final Handler<List<UUID>, Void> markPurged;
  private final Handler<List<UUID>, Set<UUID>> findOrphans;
  private final Handler<UUID, Void> tombstoneOrphan;

  BlobSweep(Registry registry, BlobStore blobs) {
    this.blobs = blobs;
    claimBatch = registry.register(new ClaimBatch());
    markPurged = registry.register(new MarkPurged());
    findOrphans = registry.register(new FindOrphans());
    tombstoneOrphan = registry.register(new TombstoneOrphan());
  }

  /**
   * Purges the tombstones, except those that were tried within the last minute. This is cheap
   * enough to run after every delete.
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
        for (UUID suspect : findOrphans.handleOrThrow(nextBatch(ids), SWEEP)) {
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
      List<UUID> claimed = claimBatch.handleOrThrow(new ClaimBatch.Input(after, retryNow), SWEEP);
      List<UUID> deleted = deleteBlobs(claimed);
      if (!deleted.isEmpty()) {
        markPurged.handleOrThrow(deleted, SWEEP);
      }
      purged += deleted.size();
      failed += claimed.size() - deleted.size();
      if (claimed.size() < ClaimBatch.SIZE) {
        return new Report(purged, failed);
      }
      after = claimed.get(ClaimBatch.SIZE - 1);
    }
  }

  /** Returns those that are now gone. */
  private List<UUID> deleteBlobs(List<UUID> ids) {
    List<UUID> deleted = new ArrayList<>();
    for (UUID id : ids) {
      try {
        blobs.delete(id);
        deleted.add(id);
      } catch (IOException | RuntimeException e) {
        log.warn("Could not delete blob {}; a later sweep will try again", id, e);
      }
    }
    return deleted;
  }

  private static List<UUID> nextBatch(Iterator<UUID> ids) {
    List<UUID> batch = new ArrayList<>();
    while (ids.hasNext() && batch.size() < ClaimBatch.SIZE) {
      batch.add(ids.next());
    }
    return batch;
  }
}
