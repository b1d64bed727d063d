package io.github.handrail.internal.hooks;

import io.github.handrail.internal.jdbc.Threads;
import java.time.Duration;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Lets pending hooks finish before the JVM exits, for at most the grace period.
 *
 * <p>While hooks are pending, it has a shutdown hook, for {@code System.exit} and signals, and a
 * monitor thread that is no daemon. When {@code main} returns, the monitor delays the start of the
 * shutdown, so hooks finish before other shutdown hooks close their database. An idle registry has
 * neither, so the JVM holds no reference to it.
 */
final class ExitGuard {
  private static final String MONITOR = "handrail-hook-monitor";
  private static final long TICK_NANOS = 100_000_000;

  private final Lanes lanes;
  private final Duration grace;
  private final Runnable onExpiry;
  private volatile boolean watching;
  private volatile @Nullable Thread monitor;
  private @Nullable Thread shutdownHook;

  ExitGuard(Lanes lanes, Duration grace, Runnable onExpiry) {
    this.lanes = lanes;
    this.grace = grace;
    this.onExpiry = onExpiry;
  }

  /** Call it after counting a hook as pending, and before that hook can start. Never throws. */
  void watch() {
    if (!watching && !lanes.isStopped()) {
      start();
    }
  }

  /** Makes the monitor see at once that the lanes have stopped. */
  void wake() {
    LockSupport.unpark(monitor);
  }

  private synchronized void start() {
    try {
      if (!watching) {
        addShutdownHook();
        Thread thread = Threads.daemon(MONITOR, new Monitor());
        thread.setDaemon(false);
        thread.start();
        monitor = thread;
        watching = true;
      }
    } catch (Throwable e) {
      // There is no memory or no thread to be had. The next hook tries again.
    }
  }

  private void addShutdownHook() {
    if (shutdownHook == null) {
      Thread thread = Threads.daemon("handrail-hook-drain", this::drain);
      try {
        Runtime.getRuntime().addShutdownHook(thread);
        shutdownHook = thread;
      } catch (IllegalStateException e) {
        // The JVM is shutting down already. Only Registry.close can wait for hooks now.
      }
    }
  }

  /** Returns false, and goes on watching, if a hook has arrived meanwhile. */
  private synchronized boolean tryToEnd() {
    // Cleared first, so that either this sees the new hook or its caller sees no monitor.
    watching = false;
    try {
      watching = !lanes.isStopped() && lanes.pending() != 0;
      if (!watching && shutdownHook != null) {
        Runtime.getRuntime().removeShutdownHook(shutdownHook);
        shutdownHook = null;
      }
    } catch (IllegalStateException e) {
      // The JVM is shutting down, and has started the shutdown hook.
    } catch (OutOfMemoryError e) {
      watching = true;
    }
    return !watching;
  }

  /** It stops nothing, since the application's own shutdown hooks may still be making calls. */
  private void drain() {
    long start = System.nanoTime();
    while (lanes.pending() != 0 && !lanes.isStopped()) {
      long left = grace.toNanos() - (System.nanoTime() - start);
      if (left <= 0) {
        onExpiry.run();
        return;
      }
      lanes.threads.writeOffExitingHooks();
      lanes.awaitIdle(Duration.ofNanos(Math.min(left, TICK_NANOS)));
    }
  }

  /** Returns a thread that keeps the JVM alive, or null if only monitors do. */
  private static @Nullable Thread findApplicationThread() {
    ThreadGroup root = Thread.currentThread().getThreadGroup();
    while (root.getParent() != null) {
      root = root.getParent();
    }
    Thread[] threads = new Thread[64];
    while (root.enumerate(threads) == threads.length) {
      threads = new Thread[2 * threads.length];
    }
    return Arrays.stream(threads)
        .filter(thread -> thread != null && !thread.isDaemon())
        // DestroyJavaVM is the launcher, waiting for the others once main has returned.
        .filter(thread -> !Set.of(MONITOR, "DestroyJavaVM").contains(thread.getName()))
        .findAny()
        .orElse(null);
  }

  private final class Monitor implements Runnable {
    private @Nullable Thread application;
    private long applicationSeenAt = System.nanoTime();
    private long submitted;

    @Override
    public void run() {
      for (boolean done = false; !done; ) {
        try {
          LockSupport.parkNanos(TICK_NANOS);
          Thread.interrupted();
          done = tick();
        } catch (OutOfMemoryError e) {
          // The heap may have room again by the next tick.
        }
      }
    }

    private boolean tick() {
      if (application == null || !application.isAlive()) {
        application = findApplicationThread();
      }
      long before = submitted;
      submitted = lanes.submitted();
      // Staying while hooks keep coming spares their callers the start of another monitor.
      boolean quiet = application == null || submitted == before;
      if ((quiet || lanes.isStopped()) && tryToEnd()) {
        return true;
      } else if (application != null) {
        applicationSeenAt = System.nanoTime();
      } else if (System.nanoTime() - applicationSeenAt >= grace.toNanos()) {
        onExpiry.run();
        lanes.stop();
      }
      lanes.wakeWorkers();
      return false;
    }
  }
}
