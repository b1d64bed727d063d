package io.github.handrail.soak;

import java.util.concurrent.TimeUnit;

/** Threads and time, for the driver and the nodes alike. */
final class Threads {
  private Threads() {}

  /** A throw on any thread is a defect, and must not leave the run going with less than it says. */
  static void exitOnUncaughtThrow() {
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, thrown) -> {
          thrown.printStackTrace();
          System.exit(3);
        });
  }

  interface Job {
    void run() throws Exception;
  }

  static Thread spawn(Job job) {
    var thread =
        new Thread(
            () -> {
              try {
                job.run();
              } catch (Exception e) {
                throw new IllegalStateException(e);
              }
            });
    thread.start();
    return thread;
  }

  /** Milliseconds, on a clock that never jumps. */
  static long now() {
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
  }

  static void pause(long millis) {
    try {
      Thread.sleep(Math.max(0, millis));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
