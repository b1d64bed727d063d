package io.github.handrail.example;

import io.github.handrail.BaseHandler;
import io.github.handrail.HandlerContext;
import io.github.handrail.HandlerOptions;
import io.github.handrail.Result;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/**
 * Returns those of some blobs that no row accounts for. They are only suspects, because a query
 * cannot see a row that is about to commit; {@link TombstoneOrphan} decides.
 */
final class FindOrphans extends BaseHandler<List<UUID>, Set<UUID>> {
  @Override
  protected HandlerOptions defaultOptions() {
    return HandlerOptions.query();
  }

  @Override
  protected Result<Set<UUID>> execute(List<UUID> blobs, HandlerContext ctx) throws SQLException {
    String sql = "select id from files where id = any(?) and purged_at is null";
    Set<UUID> suspects = new HashSet<>(blobs);
    Jdbc.query(ctx, sql, Jdbc::id, Jdbc.array(ctx, blobs)).forEach(suspects::remove);
    return Result.ok(suspects);
  }
}
