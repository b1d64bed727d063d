package io.github.handrail.internal.jdbc;

/** The call whose code is using a connection. */
public interface Supervisor {
  /** For work that nothing stops, such as a hook. */
  Supervisor NONE = () -> Long.MAX_VALUE;

  /** Returns the time until its deadline, or {@code Long.MAX_VALUE} if it has none. */
  long nanosLeft();

  /** Tells whether it has a timeout or a cancellation, and so needs its statements watched. */
  default boolean isStoppable() {
    return false;
  }

  /** Tells whether it must stop. Called from any thread. */
  default boolean isStopped() {
    return false;
  }

  /** Returns how long the database has to answer once it must stop. */
  default long graceNanos() {
    return 1_000_000_000;
  }

  default boolean isReadOnly() {
    return false;
  }
}
