package io.github.handrail.internal.keys;

import io.github.handrail.internal.jdbc.Database;
import io.github.handrail.internal.jdbc.Supervisor;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Lets the calls that share a key in this JVM go to the database one at a time, so that all of them
 * together hold one connection.
 */
public final class Turns {
  private static final long POLL_NANOS = 50_000_000;

  private static final class Line {
    final Semaphore turn = new Semaphore(1);
    int callers;
  }

  private final Map<List<Object>, Line> lines = new ConcurrentHashMap<>();

  /**
   * Waits for the calls ahead, which counts toward the key's wait for a duplicate.
   *
   * @return what ends the turn, any number of times; null if the wait ran out or the call stopped
   */
  public @Nullable Runnable await(Database database, Key key, Supervisor call) {
    List<Object> id = List.of(database.identity(), ByteBuffer.wrap(key.hash));
    Line line =
        lines.compute(
            id,
            (same, old) -> {
              Line joined = old != null ? old : new Line();
              joined.callers++;
              return joined;
            });
    if (!line.turn.tryAcquire() && !waitIn(line, key, call)) {
      leave(id);
      return null;
    }
    var ended = new AtomicBoolean();
    return () -> {
      if (!ended.getAndSet(true)) {
        line.turn.release();
        leave(id);
      }
    };
  }

  private static boolean waitIn(Line line, Key key, Supervisor call) {
    long end = System.nanoTime() + key.waitNanos;
    boolean mine = false;
    try {
      while (!mine && key.waitNanos > 0 && !call.isStopped()) {
        long nanos = call.isStoppable() ? Math.min(POLL_NANOS, key.waitNanos) : key.waitNanos;
        mine = line.turn.tryAcquire(nanos, TimeUnit.NANOSECONDS);
        key.waitNanos = end - System.nanoTime();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return mine;
  }

  private void leave(List<Object> id) {
    lines.computeIfPresent(id, (same, line) -> --line.callers == 0 ? null : line);
  }
}
