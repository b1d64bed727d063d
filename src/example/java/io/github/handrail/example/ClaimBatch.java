package io.github.handrail.example;

import io.github.handrail.BaseHandler;
import io.github.handrail.HandlerContext;
import io.github.handrail.Result;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;

/**
 * Claims some tombstones for a sweep, in a transaction that ends before any blob is deleted. A
 * claimed row counts as failed until {@link MarkPurged} says otherwise. So other sweeps leave it
 * alone for a minute, and then take it over if this one has died.
 */
final class ClaimBatch extends BaseHandler<ClaimBatch.Input, List<UUID>> {
  static final int SIZE = 200;

  // Each sweep skips the rows that another is claiming at the same moment.
  private static final String DUE =
      """
      select id from files
      where deleted_at is not null and purged_at is null and id > ?
        and (? or failed_at is null or failed_at < current_timestamp - interval '1' minute)
      order by id limit ? for update skip locked
      """;

  /** Where to go on from, and whether to include rows that were claimed within the last minute. */
  record Input(UUID after, boolean retryNow) {}

  @Override
  protected Result<List<UUID>> execute(Input input, HandlerContext ctx) throws SQLException {
    List<UUID> ids = Jdbc.query(ctx, DUE, Jdbc::id, input.after(), input.retryNow(), SIZE);
    if (!ids.isEmpty()) {
      String claim = "update files set failed_at = current_timestamp where id = any(?)";
      Jdbc.update(ctx, claim, Jdbc.array(ctx, ids));
    }
    return Result.ok(ids);
  }
}
