package io.github.handrail.internal.jdbc;

import io.github.handrail.internal.dialect.Sql;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** Starts background threads, and waits without losing an interrupt. */
public final class Threads {
  private static final long FIRST_BACK_OFF_NANOS = 4_000_000;
  private static final int DOUBLINGS = 5;

  private Threads() {}

  /** Returns a daemon that inherits no thread-local from the request that happened to make it. */
  public static Thread daemon(String name, Runnable work) {
    var thread = new Thread(null, work, name, 0, false);
    thread.setDaemon(true);
    return thread;
  }

  /**
   * Runs clean-up with the thread's interrupt set aside, and passes on whatever it throws to {@code
   * onFailure}. An interrupt would close a virtual thread's socket, or an embedded database's file.
   */
  public static void cleanUp(Sql.Action work, Consumer<Throwable> onFailure) {
    boolean interrupted = Thread.interrupted();
    try {
      work.run();
    } catch (Throwable e) {
      onFailure.accept(e);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Waits a moment. An earlier interrupt neither cuts that short nor is lost. */
  public static void pause(long nanos) {
    cleanUp(() -> LockSupport.parkNanos(nanos), e -> {});
  }

  /** Waits for a random time that grows with the attempt, unless too little time is left. */
  public static boolean backOff(int attempt, long nanosLeft) {
    long longest = FIRST_BACK_OFF_NANOS << Math.min(attempt, DOUBLINGS);
    long pause = ThreadLocalRandom.current().nextLong(longest / 4, longest);
    if (pause >= nanosLeft) {
      return false;
    }
    pause(pause);
    return true;
  }
}
