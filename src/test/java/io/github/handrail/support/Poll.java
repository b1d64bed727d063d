package io.github.handrail.support;

import java.util.concurrent.Callable;

/** Waits for a state that nothing announces, such as one inside a server. */
public final class Poll {
  private Poll() {}

  /** Returns once {@code condition} holds. A wait that would hang fails the test instead. */
  public static void until(String what, Callable<Boolean> condition) throws Exception {
    long start = System.nanoTime();
    while (!condition.call()) {
      if (System.nanoTime() - start > Signal.PATIENCE.toNanos()) {
        throw new AssertionError("Waited " + Signal.PATIENCE + " in vain until " + what);
      }
      Thread.sleep(10);
    }
  }
}
