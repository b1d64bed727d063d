package io.github.handrail.example;

import static java.util.Objects.requireNonNullElse;

import io.github.handrail.BaseHandler;
import io.github.handrail.Dispatchable;
import io.github.handrail.HandlerContext;
import io.github.handrail.HandlerOptions;
import io.github.handrail.Result;
import io.github.handrail.ScopeRequirement;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;

/** Lists the caller's live files, 100 at a time. */
public final class ListFiles extends BaseHandler<ListFiles.Input, List<FileInfo>> {
  /** Asks for the page after this id, or for the first page if it is null. */
  public record Input(UUID after) implements Dispatchable<List<FileInfo>> {}

  ListFiles() {}

  @Override
  protected HandlerOptions defaultOptions() {
    return HandlerOptions.query()
        .withScopes(ScopeRequirement.anyOf(FileStore.READ))
        .withJsonDispatch(true);
  }

  @Override
  protected Result<List<FileInfo>> execute(Input input, HandlerContext ctx) throws SQLException {
    String sql =
        """
        select id, name, size from files
        where owner = ? and id > ? and deleted_at is null
        order by id limit 100
        """;
    UUID after = requireNonNullElse(input.after(), Jdbc.BEFORE_FIRST);
    return Result.ok(Jdbc.query(ctx, sql, FileInfo::of, Ownership.caller(ctx), after));
  }
}
