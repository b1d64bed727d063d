package io.github.handrail.soak;

import io.github.handrail.example.BlobStore;
import io.github.handrail.soak.Event.Fault;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;

/** A blob store whose next write and next delete can be made to fail or to hang. */
final class AilingBlobs implements BlobStore {
  private final BlobStore real;
  private final AtomicReference<Fault> afterPut = new AtomicReference<>();
  private final AtomicReference<Fault> beforeDelete = new AtomicReference<>();

  AilingBlobs(BlobStore real) {
    this.real = real;
  }

  void arm(Fault fault) {
    afterPut.set(fault);
    beforeDelete.set(fault);
  }

  private static void strike(AtomicReference<Fault> armed) throws IOException {
    Fault fault = armed.getAndSet(null);
    if (fault != null && fault.kind() == Chaos.Kind.BLOBS_HANG) {
      Threads.pause(fault.millis());
    } else if (fault != null) {
      throw new SocketTimeoutException("Injected");
    }
  }

  @Override
  public void put(UUID id, byte[] content) throws IOException {
    real.put(id, content);
    strike(afterPut);
  }

  @Override
  public Optional<byte[]> get(UUID id) throws IOException {
    return real.get(id);
  }

  @Override
  public void delete(UUID id) throws IOException {
    strike(beforeDelete);
    real.delete(id);
  }

  @Override
  public Stream<UUID> list() throws IOException {
    return real.list();
  }
}
