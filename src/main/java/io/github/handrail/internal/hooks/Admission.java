package io.github.handrail.internal.hooks;

/** Lets calls and background work into a registry until it closes, and counts those inside. */
public final class Admission {
  public final WorkCount inside = new WorkCount();
  private volatile boolean closed;

  /** Returns false once closed. Otherwise the caller must {@link #leave}. */
  public boolean enter() {
    // Counted first, so that either close sees the work or the work sees close.
    inside.begin();
    if (closed) {
      leave();
      return false;
    }
    return true;
  }

  public void leave() {
    inside.end();
  }

  public void close() {
    closed = true;
  }

  public boolean isClosed() {
    return closed;
  }
}
