package io.github.handrail.contract;

import io.github.handrail.support.Signal;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;

/** Work on a thread of its own. */
final class Background<T> {
  private final FutureTask<T> task;
  private final Thread thread;

  private Background(ThreadFactory threads, Callable<T> work) {
    task = new FutureTask<>(work);
    thread = threads.newThread(task);
    thread.start();
  }

  static <T> Background<T> start(Callable<T> work) {
    return new Background<>(Thread::new, work);
  }

  /** Uses reflection because the tests compile for Java 17. */
  static <T> Background<T> startVirtual(Callable<T> work) throws ReflectiveOperationException {
    Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
    Object threads = Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder);
    return new Background<>((ThreadFactory) threads, work);
  }

  void interrupt() {
    thread.interrupt();
  }

  T join() throws Exception {
    return task.get(Signal.PATIENCE.toSeconds(), TimeUnit.SECONDS);
  }
}
