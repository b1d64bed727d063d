package io.github.handrail.example;

import io.github.handrail.BaseHandler;
import io.github.handrail.HandlerContext;
import io.github.handrail.HandlerOptions;
import io.github.handrail.Result;
import java.sql.SQLException;
import java.time.Duration;
import java.util.UUID;

/**
 * Writes a tombstone for a blob whose {@link StoreFile} never committed. The primary key decides,
 * and no clock: the insert waits for a store that is still running, and fails if that one commits.
 */
final class TombstoneOrphan extends BaseHandler<UUID, Void> {
  // A slow write can land after its orphan was purged.
  private static final String REOPEN =
      "update files set purged_at = null where id = ? and purged_at is not null";

  private static final String INSERT =
      "insert into files (id, owner, name, size, deleted_at) values (?, '', '', 0, now())";

  @Override
  protected HandlerOptions defaultOptions() {
    // A store that hangs must not hang the sweep.
    return HandlerOptions.mutation()
        .withTimeout(Duration.ofSeconds(5))
        .withCriticalThreshold(Duration.ofSeconds(10));
  }

  @Override
  protected Result<Void> execute(UUID id, HandlerContext ctx) throws SQLException {
    if (Jdbc.update(ctx, REOPEN, id) == 0) {
      ctx.queueWrite(INSERT, id);
    }
    return Result.ok();
  }
}
