package io.github.handrail.internal.hooks;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A registry's lanes and the threads that serve them.
 *
 * <p>Workers may be daemons, so one non-daemon <i>keeper</i> lives while any hook is pending. That
 * makes a JVM finish its hooks on any executor, and lets it exit after {@link #stop} even if a hook
 * ignores its interrupt.
 */
public final class Lanes {
  private static final long KEEPER_TICK_NANOS = 100_000_000;

  private final List<Lane> lanes = new CopyOnWriteArrayList<>();
  private final Set<Thread> working = new HashSet<>();
  private final AtomicBoolean kept = new AtomicBoolean();
  private final AtomicInteger threadNumber = new AtomicInteger();
  private final @Nullable ClassLoader loader = Thread.currentThread().getContextClassLoader();
  private final @Nullable Executor hostExecutor;
  private final Consumer<Throwable> onTrouble;
  private final ExecutorService ownExecutor;
  private volatile @Nullable Thread keeper;
  private volatile boolean stopped;

  /**
   * Creates lanes that start no thread until they get a hook.
   *
   * @param onTrouble told when a worker could not be started as asked; must not throw
   */
  public Lanes(@Nullable Executor hostExecutor, Consumer<Throwable> onTrouble) {
    this.hostExecutor = hostExecutor;
    this.onTrouble = onTrouble;
    // Unbounded here because each lane bounds its own workers.
    this.ownExecutor =
        Executors.newCachedThreadPool(
            work -> thread(work, "handrail-hook-" + threadNumber.incrementAndGet(), true));
  }

  public Lane add(int capacity, int concurrency) {
    var lane = new Lane(this, capacity, concurrency);
    lanes.add(lane);
    return lane;
  }

  /** Returns how many hooks are waiting or running, plus the work open in {@code others}. */
  public long pending(Tally... others) {
    List<Tally> tallies = new ArrayList<>(Arrays.asList(others));
    for (Lane lane : lanes) {
      tallies.add(lane.tally);
    }
    return Tally.open(tallies);
  }

  /** Waits for {@link #pending} to reach zero. An interrupt is kept but does not end the wait. */
  public boolean awaitIdle(Duration timeout, Tally... others) {
    long deadline = System.nanoTime() + timeout.toNanos();
    boolean interrupted = false;
    boolean idle;
    for (long pause = 20_000; ; pause = Math.min(pause * 2, 5_000_000)) {
      idle = pending(others) == 0;
      long left = deadline - System.nanoTime();
      if (idle || left <= 0) {
        break;
      }
      interrupted |= Thread.interrupted();
      LockSupport.parkNanos(Math.min(pause, left));
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    return idle;
  }

  /** Drops the waiting hooks and any later ones, and interrupts the running ones. */
  public void stop() {
    stopped = true;
    for (Lane lane : lanes) {
      lane.dropWaiting();
    }
    synchronized (working) {
      for (Thread thread : working) {
        thread.interrupt();
      }
    }
    ownExecutor.shutdown();
    LockSupport.unpark(keeper);
  }

  public boolean isStopped() {
    return stopped;
  }

  /** Starts a worker. If none can be had, the keeper tries again. */
  boolean start(Lane lane) {
    boolean started = hostExecutor != null && new Worker(lane).startOn(hostExecutor);
    started = started || new Worker(lane).startOn(ownExecutor);
    keepJvmAlive();
    return started;
  }

  private void keepJvmAlive() {
    if (!kept.get() && kept.compareAndSet(false, true)) {
      try {
        Thread thread = thread(this::keep, "handrail-hook-keeper", false);
        keeper = thread;
        thread.start();
      } catch (Throwable e) {
        kept.set(false);
        onTrouble.accept(e);
      }
    }
  }

  private void keep() {
    while (!stopped) {
      LockSupport.parkNanos(KEEPER_TICK_NANOS);
      Thread.interrupted();
      // A searching worker takes new hooks without calling start, so it too needs the keeper.
      if (isQuiet()) {
        kept.set(false);
        if (isQuiet() || !kept.compareAndSet(false, true)) {
          return;
        }
      }
      lanes.forEach(Lane::wakeIfWaiting);
    }
  }

  private boolean isQuiet() {
    return lanes.stream().noneMatch(Lane::hasWorkers) && pending() == 0;
  }

  private Thread thread(Runnable work, String name, boolean daemon) {
    // Inherits nothing from the request that happened to start it.
    var thread = new Thread(null, work, name, 0, false);
    thread.setContextClassLoader(loader);
    thread.setDaemon(daemon);
    return thread;
  }

  private final class Worker implements Runnable {
    private final Lane lane;
    private volatile @Nullable Thread starter = Thread.currentThread();
    private boolean refused;

    Worker(Lane lane) {
      this.lane = lane;
    }

    boolean startOn(Executor executor) {
      try {
        executor.execute(this);
        if (refused) {
          throw new RejectedExecutionException("The executor ran a hook on the caller's thread");
        }
        return true;
      } catch (Throwable e) {
        if (!stopped) {
          onTrouble.accept(e);
        }
        return false;
      } finally {
        starter = null;
      }
    }

    @Override
    public void run() {
      Thread thread = Thread.currentThread();
      if (thread.equals(starter)) {
        refused = true;
        return;
      }
      synchronized (working) {
        working.add(thread);
      }
      try {
        lane.work();
      } finally {
        synchronized (working) {
          working.remove(thread);
        }
        Thread.interrupted(); // An interrupt from stop must not reach the executor's next task.
      }
    }
  }
}
