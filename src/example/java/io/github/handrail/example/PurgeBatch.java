package io.github.handrail.example;

import io.github.handrail.BaseHandler;
import io.github.handrail.HandlerContext;
import io.github.handrail.HandlerOptions;
import io.github.handrail.Result;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One transaction of the sweep: claims some tombstones, deletes their blobs and marks them purged.
 * If it does not commit, a later sweep deletes the same blobs again, which is harmless.
 */
final class PurgeBatch extends BaseHandler<PurgeBatch.Input, PurgeBatch.Output> {
  static final int SIZE = 200;

  private static final Logger log = LoggerFactory.getLogger(PurgeBatch.class);

  // Row locks are all that sweeps share: each skips the rows that another has claimed. They end
  // with the transaction, so they need no lease and work through PgBouncer in transaction mode.
  private static final String CLAIM =
      """
      select id from files
      where deleted_at is not null and purged_at is null and id > ?
        and (? or failed_at is null or failed_at < current_timestamp - interval '1' minute)
      order by id limit ? for update skip locked
      """;

  /** Where to go on from, and whether to include blobs that failed within the last minute. */
  record Input(UUID after, boolean retryNow) {}

  record Output(List<UUID> claimed, int failed) {}

  private final BlobStore blobs;

  PurgeBatch(BlobStore blobs) {
    this.blobs = blobs;
  }

  @Override
  protected HandlerOptions defaultOptions() {
    return HandlerOptions.mutation()
        .withSlowThreshold(Duration.ofSeconds(10))
        .withCriticalThreshold(Duration.ofMinutes(1));
  }

  @Override
  protected Result<Output> execute(Input input, HandlerContext ctx) throws SQLException {
    List<UUID> claimed = Jdbc.query(ctx, CLAIM, Jdbc::id, input.after(), input.retryNow(), SIZE);
    List<UUID> purged = new ArrayList<>();
    List<UUID> failed = new ArrayList<>();
    for (UUID id : claimed) {
      try {
        blobs.delete(id);
        purged.add(id);
      } catch (IOException | RuntimeException e) {
        log.warn("Could not delete blob {}; a later sweep will try again", id, e);
        failed.add(id);
      }
    }
    mark(ctx, "update files set purged_at = current_timestamp where id = any(?)", purged);
    mark(ctx, "update files set failed_at = current_timestamp where id = any(?)", failed);
    return Result.ok(new Output(claimed, failed.size()));
  }

  private static void mark(HandlerContext ctx, String sql, List<UUID> ids) throws SQLException {
    if (!ids.isEmpty()) {
      Jdbc.update(ctx, sql, Jdbc.array(ctx, ids));
    }
  }
}
