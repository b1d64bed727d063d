package io.github.handrail.example;

import io.github.handrail.HandlerContext;
import io.github.handrail.InputError;
import io.github.handrail.Result;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;

/** The checks that the handlers share. Scopes say what a caller may do; these say to which file. */
final class Ownership {
  private Ownership() {}

  /** Returns the user's id. Without one, the calling handler ends as {@code UNAUTHENTICATED}. */
  static String caller(HandlerContext ctx) {
    return ctx.request().userId().map(Result::ok).orElseGet(Result::unauthenticated).orElseThrow();
  }

  static List<InputError> requireId(UUID id) {
    return id == null ? List.of(new InputError("/id", "is required")) : List.of();
  }

  /** Succeeds for the caller's own live file. An owner never changes, so it takes no lock. */
  static Result<Void> check(UUID id, HandlerContext ctx) throws SQLException {
    String caller = caller(ctx);
    String sql = "select owner from files where id = ? and deleted_at is null";
    List<String> owner = Jdbc.query(ctx, sql, row -> row.getString("owner"), id);
    if (owner.isEmpty()) {
      return Result.notFound();
    }
    return owner.contains(caller) ? Result.ok() : Result.forbidden("The file is someone else's.");
  }
}
