package io.github.handrail.example;

import io.github.handrail.Registry;

/**
 * A file store with rows in a database and contents in a {@link BlobStore}. No transaction covers
 * both, so it keeps two rules through any crash:
 *
 * <ul>
 *   <li>A live row has its blob. {@link StoreFile} writes the blob before the commit, and a blob is
 *       deleted only once a committed tombstone says so.
 *   <li>Every other blob goes in the end. {@link DeleteFile} writes the tombstone, and {@link
 *       BlobSweep} finds its work in the table and the blob store, never in memory.
 * </ul>
 *
 * <p>Create the tables with {@link FileSchema}, call {@link #register}, run {@link
 * BlobSweep#runFully()} at start-up, and then pass each handler's {@code Input} to {@link
 * Registry#dispatch}.
 */
public final class FileStore {
  /** The scope for listing and reading. */
  public static final String READ = "files.read";

  /** The scope for storing and deleting. */
  public static final String WRITE = "files.write";

  private FileStore() {}

  /** Registers the store's handlers, and returns its sweep. */
  public static BlobSweep register(Registry registry, BlobStore blobs) {
    var sweep = new BlobSweep(registry, blobs);
    registry.register(new StoreFile(blobs));
    registry.register(new ListFiles());
    registry.register(new ReadFile(blobs));
    registry.register(new DeleteFile(sweep));
    return sweep;
  }
}
