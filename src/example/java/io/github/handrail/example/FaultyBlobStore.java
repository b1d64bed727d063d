package io.github.handrail.example;

import java.io.IOException;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/** Wraps a blob store so that the demo and the tests can make it fail or stall. */
final class FaultyBlobStore implements BlobStore {
  interface Fault {
    void strike(UUID id) throws IOException;
  }

  static final Fault NONE = id -> {};

  volatile Fault beforePut = NONE;
  volatile Fault afterPut = NONE;
  volatile Fault beforeGet = NONE;
  volatile Fault beforeDelete = NONE;

  private final BlobStore real;

  FaultyBlobStore(BlobStore real) {
    this.real = real;
  }

  static Fault throwing(IOException exception) {
    return id -> {
      throw exception;
    };
  }

  @Override
  public void put(UUID id, byte[] content) throws IOException {
    beforePut.strike(id);
    real.put(id, content);
    afterPut.strike(id);
  }

  @Override
  public Optional<byte[]> get(UUID id) throws IOException {
    beforeGet.strike(id);
    return real.get(id);
  }

  @Override
  public void delete(UUID id) throws IOException {
    beforeDelete.strike(id);
    real.delete(id);
  }

  @Override
  public Stream<UUID> list() throws IOException {
    return real.list();
  }
}
