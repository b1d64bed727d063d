package io.github.handrail.example;

import io.github.handrail.BaseHandler;
import io.github.handrail.Dispatchable;
import io.github.handrail.HandlerContext;
import io.github.handrail.HandlerOptions;
import io.github.handrail.InputError;
import io.github.handrail.Result;
import io.github.handrail.ScopeRequirement;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** Returns the content of one of the caller's files. */
public final class ReadFile extends BaseHandler<ReadFile.Input, byte[]> {
  /** The file to read. */
  public record Input(UUID id) implements Dispatchable<byte[]> {}

  private final BlobStore blobs;

  ReadFile(BlobStore blobs) {
    this.blobs = blobs;
  }

  @Override
  protected HandlerOptions defaultOptions() {
    return HandlerOptions.query()
        .withScopes(ScopeRequirement.anyOf(FileStore.READ))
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
  protected Result<byte[]> execute(Input input, HandlerContext ctx)
      throws SQLException, IOException {
    Optional<byte[]> content = blobs.get(input.id());
    if (content.isPresent()) {
      return Result.ok(content.get());
    }
    // A delete may have overtaken this call. If none has, data is lost, and that is no 404.
    Ownership.check(input.id(), ctx).orElseThrow();
    throw new IOException("The live file " + input.id() + " has no blob");
  }
}
