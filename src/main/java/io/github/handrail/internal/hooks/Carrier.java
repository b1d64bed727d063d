package io.github.handrail.internal.hooks;

import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Takes one transaction's hooks in one lane through an executor that may carry context.
 *
 * <p>Such an executor copies the context of the thread that calls {@code execute}, and shows it
 * only to that one task. So the caller itself submits the carrier, and after that only the carrier
 * submits itself again, from inside that context and before a hook could change it.
 *
 * <p>While the lane is at its concurrency, the context cannot be stored anywhere but in the
 * executor. The carrier waits on the executor's thread for a short while, and then goes to the back
 * of the executor's queue, so that other tasks get the thread. That while grows with the number of
 * carriers, which keeps the cost of a stuck lane under 10,000 submissions a second.
 */
final class Carrier {
  private static final long SHORTEST_WAIT_NANOS = 5_000_000;
  private static final long WAIT_PER_CARRIER_NANOS = 100_000;

  private final Lane lane;
  private @Nullable Task rest;
  private volatile long submittedAt;

  private Carrier(Task first) {
    lane = first.lane;
    rest = first;
  }

  /** Submits linked hooks from their caller's thread. Returns them if the executor refuses. */
  static @Nullable Task start(Task first) {
    Carrier carrier = null;
    try {
      carrier = new Carrier(first);
      first.lane.carriers.add(carrier);
      return carrier.submit() ? null : carrier.takeAll();
    } catch (OutOfMemoryError e) {
      return carrier == null ? first : carrier.takeAll();
    }
  }

  private boolean submit() {
    submittedAt = System.nanoTime();
    return lane.threads.startCarrier(lane, this);
  }

  /** Runs one hook and passes the rest on. If the executor refuses them, it runs them here. */
  void run() {
    for (boolean passedOn = false; !passedOn && hasMore(); ) {
      if (!awaitSlot()) {
        passedOn = submit();
        continue;
      }
      try {
        Task task = take();
        if (task != null) {
          passedOn = task.isLast || submit();
          lane.run(task);
        }
      } finally {
        lane.slots.release();
        lane.wakeIfWaiting();
      }
    }
  }

  private boolean awaitSlot() {
    long wait = SHORTEST_WAIT_NANOS + WAIT_PER_CARRIER_NANOS * lane.carriers.size();
    try {
      return lane.slots.tryAcquire(submittedAt + wait - System.nanoTime(), TimeUnit.NANOSECONDS);
    } catch (InterruptedException | OutOfMemoryError e) {
      return false; // If the registry has stopped, it has also taken the hooks.
    }
  }

  private synchronized boolean hasMore() {
    return rest != null;
  }

  private synchronized @Nullable Task take() {
    Task first = rest;
    if (first == null || first.isLast) {
      return takeAll();
    }
    rest = first.unlink();
    return first;
  }

  synchronized @Nullable Task takeAll() {
    Task all = rest;
    rest = null;
    lane.carriers.remove(this);
    return all;
  }
}
