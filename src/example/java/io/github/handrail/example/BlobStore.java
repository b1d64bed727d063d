package io.github.handrail.example;

import java.io.IOException;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * Where the contents of files live, outside any transaction. Many threads and JVMs call it at once.
 * A remote store needs a timeout on each call, because the caller holds row locks meanwhile.
 *
 * <p>A blob store belongs to one database: the sweep deletes each blob that has no row there.
 */
public interface BlobStore {
  /** Writes a new blob durably. A failed write may leave some or all of it behind. */
  void put(UUID id, byte[] content) throws IOException;

  /** Returns a blob, if it exists. */
  Optional<byte[]> get(UUID id) throws IOException;

  /** Deletes a blob. One that is already gone is no error. */
  void delete(UUID id) throws IOException;

  /** Lists all blobs, partly written ones too. The caller closes the stream. */
  Stream<UUID> list() throws IOException;
}
