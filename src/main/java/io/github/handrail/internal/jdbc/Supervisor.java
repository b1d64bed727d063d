package io.github.handrail.internal.jdbc;

/** The call whose code is using a guarded connection. The defaults suit a hook. */
public interface Supervisor {
  /** Tells whether it has a timeout or a cancellation, and so needs its statements watched. */
  default boolean isStoppable() {
    return false;
  }

  /** Tells whether it must stop. Called from any thread. */
  default boolean isStopped() {
    return false;
  }

  default boolean isReadOnly() {
    return false;
  }

  /** Returns a marker for the hooks that are waiting for the commit so far. */
  default int mark() {
    return 0;
  }

  /** Forgets the hooks since a marker, because their work was rolled back. */
  default void undoTo(int mark) {}
}
