package io.github.handrail.internal.hooks;

import io.github.handrail.internal.jdbc.Threads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A registry's lanes: waiting for their hooks, and stopping them. */
public final class Lanes {
  final HookThreads threads;
  final ExitGuard exit;
  private final List<Lane> lanes = new CopyOnWriteArrayList<>();
  private volatile boolean stopped;

  /**
   * Creates lanes that start no thread until they get a hook.
   *
   * @param onRefusal told when an executor refuses a task
   * @param onExitExpiry told when the JVM is about to exit with hooks unfinished
   */
  public Lanes(
      @Nullable Executor hostExecutor,
      Duration grace,
      Consumer<Throwable> onRefusal,
      Runnable onExitExpiry) {
    threads = new HookThreads(hostExecutor, onRefusal);
    exit = new ExitGuard(this, grace, onExitExpiry);
  }

  /** Adds a lane. {@code onBacklog} is told when it is over half full, and must not throw. */
  public Lane add(int capacity, int concurrency, Runnable onBacklog) {
    var lane = new Lane(this, capacity, concurrency, onBacklog);
    lanes.add(lane);
    return lane;
  }

  /** Returns how many hooks are waiting or running, plus the work open in {@code others}. */
  public long pending(WorkCount... others) {
    List<WorkCount> counts = new ArrayList<>(Arrays.asList(others));
    for (Lane lane : lanes) {
      counts.add(lane.work);
    }
    return WorkCount.open(counts);
  }

  /** Returns how many hooks the lanes have ever been given. */
  long submitted() {
    return lanes.stream().mapToLong(lane -> lane.work.begun()).sum();
  }

  /** Waits for {@link #pending} to reach zero. An interrupt is kept but does not end the wait. */
  public boolean awaitIdle(Duration timeout, WorkCount... others) {
    long deadline = System.nanoTime() + timeout.toNanos();
    for (long pause = 20_000; pending(others) != 0; pause = Math.min(pause * 2, 5_000_000)) {
      long left = deadline - System.nanoTime();
      if (left <= 0) {
        return false;
      }
      wakeWorkers();
      Threads.pause(Math.min(pause, left));
    }
    return true;
  }

  /** Starts the workers that could not be started earlier, for lack of memory or threads. */
  void wakeWorkers() {
    lanes.forEach(Lane::recover);
  }

  /** Drops the waiting hooks and any later ones, and interrupts the running ones. */
  public void stop() {
    stopped = true;
    lanes.forEach(Lane::dropWaiting);
    threads.stop();
    exit.wake();
  }

  public boolean isStopped() {
    return stopped;
  }
}
