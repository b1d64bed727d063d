package io.github.handrail.internal.jdbc;

/** Starts short-lived background threads. */
public final class Daemons {
  private Daemons() {}

  public static void start(String name, Runnable work) {
    // Inherits nothing from the request that happened to start it.
    var thread = new Thread(null, work, name, 0, false);
    thread.setDaemon(true);
    thread.start();
  }
}
