package io.github.handrail.internal.hooks;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The hooks that wait for one transaction's commit, and its one place in each of their lanes. */
public final class WaitingHooks {
  private List<@Nullable Task> hooks = List.of();
  private List<Lane> reserved = List.of();

  /** Returns false if the transaction has no place in the lane and none is free. */
  public boolean reserve(Lane lane) {
    if (reserved.contains(lane)) {
      return true;
    } else if (!lane.places.tryTake()) {
      return false;
    }
    keep(lane);
    return true;
  }

  /** Takes over a place that the caller has acquired. */
  public void keep(Lane lane) {
    try {
      reserved = reserved.isEmpty() ? new ArrayList<>(1) : reserved;
      reserved.add(lane);
    } catch (Throwable e) {
      lane.places.free();
      throw e;
    }
  }

  /** Takes over an earlier attempt's places, so that a retry cannot be refused for lack of one. */
  public void takePlacesOf(WaitingHooks earlier) {
    List<Lane> places = earlier.reserved;
    earlier.reserved = List.of();
    reserved = places;
  }

  /** Frees the places that no hook has taken over. */
  public void releasePlaces() {
    while (!reserved.isEmpty()) {
      reserved.remove(reserved.size() - 1).places.free();
    }
  }

  public void add(Task hook) {
    hooks = hooks.isEmpty() ? new ArrayList<>(1) : hooks;
    hooks.add(hook);
  }

  public int size() {
    return hooks.size();
  }

  /** Forgets all but the first {@code count}, whose work was not rolled back. */
  public void dropAfter(int count) {
    while (hooks.size() > count) {
      hooks.remove(hooks.size() - 1);
    }
  }

  /** Starts them all, now that the transaction has committed. Never throws. */
  public void submit() {
    Instant now = hooks.isEmpty() ? null : now();
    for (int i = 0; i < hooks.size(); i++) {
      Task hook = hooks.get(i);
      if (hook == null) {
        continue;
      }
      hook.committedAt = now;
      if (reserved.contains(hook.lane)) {
        reserved.remove(hook.lane);
        linkLaterOnes(hook, i);
        hook.lane.submit(hook);
        hook.lane.warnIfOverHalfFull();
      } else if (hook.lane.places.tryTake()) {
        hook.lane.submit(hook);
      } else {
        hook.drop();
      }
    }
    hooks = List.of();
  }

  /** Moves the later hooks of the same lane out of the list, and behind {@code first}. */
  private void linkLaterOnes(Task first, int index) {
    Task last = first;
    for (int i = index + 1; i < hooks.size(); i++) {
      Task later = hooks.get(i);
      if (later != null && later.lane.equals(first.lane)) {
        hooks.set(i, null);
        later.committedAt = first.committedAt;
        last.next = later;
        last = later;
      }
    }
  }

  private static @Nullable Instant now() {
    try {
      return Instant.now();
    } catch (OutOfMemoryError e) {
      return null;
    }
  }
}
