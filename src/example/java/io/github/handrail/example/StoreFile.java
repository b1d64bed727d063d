package io.github.handrail.example;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.handrail.BaseHandler;
import io.github.handrail.Dispatchable;
import io.github.handrail.HandlerContext;
import io.github.handrail.HandlerOptions;
import io.github.handrail.InputError;
import io.github.handrail.RedactData;
import io.github.handrail.Result;
import io.github.handrail.ScopeRequirement;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** Stores a new file for the caller. */
public final class StoreFile extends BaseHandler<StoreFile.Input, FileInfo> {
  /** The size of the largest file. Contents pass through memory, and through a transaction. */
  public static final int MAX_BYTES = 4 << 20;

  private static final int MAX_NAME = 1024;

  /** A file to store. In JSON its content is Base64. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Input(String name, @RedactData byte[] content) implements Dispatchable<FileInfo> {}

  private final BlobStore blobs;

  StoreFile(BlobStore blobs) {
    this.blobs = blobs;
  }

  @Override
  protected HandlerOptions defaultOptions() {
    return HandlerOptions.mutation()
        .withScopes(ScopeRequirement.anyOf(FileStore.WRITE))
        .withJsonDispatch(true);
  }

  @Override
  protected List<InputError> validate(Input input) {
    List<InputError> errors = new ArrayList<>();
    if (!isValidName(input.name())) {
      errors.add(new InputError("/name", "must be 1 to " + MAX_NAME + " printable characters"));
    }
    if (input.content() == null || input.content().length > MAX_BYTES) {
      errors.add(new InputError("/content", "must have 0 to " + MAX_BYTES + " bytes"));
    }
    return errors;
  }

  static boolean isValidName(String name) {
    return name != null
        && !name.isBlank()
        && name.length() <= MAX_NAME
        && name.chars().noneMatch(Character::isISOControl)
        && UTF_8.newEncoder().canEncode(name);
  }

  @Override
  protected Result<FileInfo> execute(Input input, HandlerContext ctx)
      throws SQLException, IOException {
    var file = new FileInfo(UUID.randomUUID(), input.name(), input.content().length);
    // The row comes first: while it is uncommitted, its key keeps the sweep off the blob.
    // So it cannot be a queued write, which would wait for the commit.
    String sql = "insert into files (id, owner, name, size) values (?, ?, ?, ?)";
    Jdbc.update(ctx, sql, file.id(), Ownership.caller(ctx), file.name(), file.size());
    // Nothing here deletes the blob after a failure: if the outcome is unknown, the row may be
    // live. The sweep asks the database instead.
    blobs.put(file.id(), input.content());
    return Result.created(file);
  }
}
