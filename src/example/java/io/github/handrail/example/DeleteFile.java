package io.github.handrail.example;

import io.github.handrail.BaseHandler;
import io.github.handrail.Dispatchable;
import io.github.handrail.HandlerContext;
import io.github.handrail.HandlerOptions;
import io.github.handrail.HookOptions;
import io.github.handrail.InputError;
import io.github.handrail.Receipt;
import io.github.handrail.Result;
import io.github.handrail.ScopeRequirement;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;

/** Deletes one of the caller's files: a tombstone now, and the blob after the commit. */
public final class DeleteFile extends BaseHandler<DeleteFile.Input, Void> {
  /** The file to delete. */
  public record Input(UUID id) implements Dispatchable<Void> {}

  // A sweep reads all outstanding rows when it starts, so there is no need to queue more than one.
  // Two may run, so that a slow blob does not hold up all the others.
  private static final HookOptions SWEEPS =
      HookOptions.defaults().withCapacity(1).withConcurrency(2).withDropWhenFull(true);

  private final BlobSweep sweep;

  DeleteFile(BlobSweep sweep) {
    this.sweep = sweep;
  }

  @Override
  protected HandlerOptions defaultOptions() {
    return HandlerOptions.mutation()
        .withScopes(ScopeRequirement.anyOf(FileStore.WRITE))
        .withHooks(SWEEPS)
        .withJsonDispatch(true);
  }

  @Override
  protected List<InputError> validate(Input input) {
    return Ownership.requireId(input.id());
  }

  @Override
  protected Result<Void> authorize(Input input, HandlerContext ctx) throws SQLException {
    return Ownership.check(input.id(), ctx);
  }

  @Override
  protected Result<Void> execute(Input input, HandlerContext ctx) throws SQLException {
    String sql =
        "update files set deleted_at = current_timestamp where id = ? and deleted_at is null";
    return Jdbc.update(ctx, sql, input.id()) == 1 ? Result.ok() : Result.notFound();
  }

  @Override
  protected void afterCommit(Receipt<Input, Void> receipt, HandlerContext ctx)
      throws InterruptedException {
    Thread.sleep(10); // Lets a burst of deletes share one batch.
    sweep.run(); // Takes nothing from the receipt, so any later sweep can stand in for this one.
  }
}
