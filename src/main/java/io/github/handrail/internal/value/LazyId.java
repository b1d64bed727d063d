package io.github.handrail.internal.value;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A random id that is made when it is first read, since few calls ever read theirs. */
public final class LazyId {
  private @Nullable UUID id;

  public synchronized UUID get() {
    if (id == null) {
      id = UUID.randomUUID();
    }
    return id;
  }
}
