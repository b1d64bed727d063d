package io.github.handrail.example;

import io.github.handrail.BaseHandler;
import io.github.handrail.HandlerContext;
import io.github.handrail.Result;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;

/** Records that some blobs are gone. If this fails, a later sweep harmlessly deletes them again. */
final class MarkPurged extends BaseHandler<List<UUID>, Void> {
  @Override
  protected Result<Void> execute(List<UUID> ids, HandlerContext ctx) throws SQLException {
    String sql =
        "update files set purged_at = current_timestamp, failed_at = null where id = any(?)";
    Jdbc.update(ctx, sql, Jdbc.array(ctx, ids));
    return Result.ok();
  }
}
