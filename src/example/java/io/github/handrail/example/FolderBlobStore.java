package io.github.handrail.example;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.SYNC;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Keeps each blob in a file named after its id, so that no user's text becomes a path. */
public final class FolderBlobStore implements BlobStore {
  private static final Pattern ID = Pattern.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");

  private final Path folder;

  /** Creates the folder if it is missing. */
  public FolderBlobStore(Path folder) throws IOException {
    this.folder = Files.createDirectories(folder);
  }

  @Override
  public void put(UUID id, byte[] content) throws IOException {
    // Nobody reads a blob before its row commits, so it can be written in place.
    Files.write(path(id), content, CREATE_NEW, SYNC);
  }

  @Override
  public Optional<byte[]> get(UUID id) throws IOException {
    try {
      return Optional.of(Files.readAllBytes(path(id)));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }

  @Override
  public void delete(UUID id) throws IOException {
    Files.deleteIfExists(path(id));
  }

  @Override
  @SuppressWarnings("StreamResourceLeak") // The caller closes it.
  public Stream<UUID> list() throws IOException {
    return Files.list(folder)
        .map(file -> file.getFileName().toString())
        .filter(ID.asMatchPredicate())
        .map(UUID::fromString);
  }

  private Path path(UUID id) {
    return folder.resolve(id.toString());
  }
}
