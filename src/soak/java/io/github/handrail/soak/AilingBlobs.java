package io.github.handrail.soak;

import io.github.handrail.example.BlobStore;
import io.github.handrail.soak.Event.Fault;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A blob store whose next write and next delete can be made to fail or to hang. */
final class AilingBlobs implements BlobStore {
  private final BlobStore real;
  private final Consumer<Fault> struck;
  private final AtomicReference<Fault> afterPut = new AtomicReference<>();
  private final AtomicReference<Fault> beforeDelete = new AtomicReference<>();

  AilingBlobs(BlobStore real, Consumer<Fault> struck) {
    this.real = real;
    this.struck = struck;
  }

  void arm(Fault fault) {
    afterPut.set(fault);
    beforeDelete.set(fault);
  }

  private void strike(AtomicReference<Fault> armed) throws IOException {
    Fault fault = armed.getAndSet(null);
    if (fault == null) {
      return;
    }
    struck.accept(fault);
    if (fault.kind() == Chaos.Kind.BLOBS_FAIL) {
      throw new SocketTimeoutException("Injected");
    }
    Threads.pause(fault.millis());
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
