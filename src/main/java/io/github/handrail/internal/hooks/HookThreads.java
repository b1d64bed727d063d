package io.github.handrail.internal.hooks;

import static java.util.Objects.requireNonNull;

import io.github.handrail.internal.jdbc.Threads;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The threads that run a registry's hooks: its own, or those of the application's executor. */
final class HookThreads {
  /** The JDK's pools pass nothing from the submitting thread to a task. Subclasses may. */
  private static final Set<String> PLAIN_POOLS =
      Set.of(
          "java.util.concurrent.ThreadPoolExecutor",
          "java.util.concurrent.ScheduledThreadPoolExecutor",
          "java.util.concurrent.ForkJoinPool",
          "java.util.concurrent.Executors$FinalizableDelegatedExecutorService",
          "java.util.concurrent.Executors$AutoShutdownDelegatedExecutorService");

  /** Whether a task may run in the context of the thread that submitted it. */
  final boolean mayCarryContext;

  private final Map<Thread, Lane> working = new HashMap<>();
  private final AtomicInteger threadNumber = new AtomicInteger();
  private final @Nullable ClassLoader loader = Thread.currentThread().getContextClassLoader();
  private final @Nullable Executor host;
  private final Consumer<Throwable> onRefusal;

  // Unbounded here because each lane bounds its own workers.
  private final ExecutorService own = Executors.newCachedThreadPool(this::newThread);

  HookThreads(@Nullable Executor host, Consumer<Throwable> onRefusal) {
    this.host = host;
    this.onRefusal = onRefusal;
    mayCarryContext = host != null && !PLAIN_POOLS.contains(host.getClass().getName());
  }

  private Thread newThread(Runnable work) {
    Thread thread = Threads.daemon("handrail-hook-" + threadNumber.incrementAndGet(), work);
    thread.setContextClassLoader(loader);
    return thread;
  }

  /** Starts a worker, which runs many callers' hooks and so has no caller's context. */
  boolean startWorker(Lane lane) {
    WorkerStart start = null;
    try {
      Runnable worker = () -> runTracked(lane, null);
      // A pool's new thread inherits the thread-locals of whoever submits, so no caller may.
      start = new WorkerStart(host == null || mayCarryContext ? worker : () -> offerOrRun(worker));
      lane.latestStart = start;
      own.execute(start);
      return true;
    } catch (Throwable e) {
      report(e);
      return start != null && !start.decide();
    }
  }

  private void offerOrRun(Runnable worker) {
    if (!offer(worker)) {
      worker.run();
    }
  }

  /** Submits a carrier to the application's executor from this thread. Never throws. */
  boolean startCarrier(Lane lane, Carrier carrier) {
    try {
      return offer(() -> runTracked(lane, carrier));
    } catch (OutOfMemoryError e) {
      return false;
    }
  }

  private boolean offer(Runnable work) {
    try {
      new Offer(work).submitTo(requireNonNull(host));
      return true;
    } catch (Throwable e) {
      report(e);
      return false;
    }
  }

  private void report(Throwable refusal) {
    try {
      if (!own.isShutdown()) {
        onRefusal.accept(refusal);
      }
    } catch (OutOfMemoryError e) {
      // Logging needs memory too.
    }
  }

  /** Runs a carrier, or else a worker, where {@link #stop} can interrupt it. */
  private void runTracked(Lane lane, @Nullable Carrier carrier) {
    Thread thread = Thread.currentThread();
    try {
      synchronized (working) {
        working.put(thread, lane);
      }
    } catch (OutOfMemoryError e) {
      // The hooks must run all the same.
    }
    try {
      if (carrier != null) {
        carrier.run();
      } else {
        lane.work();
      }
    } finally {
      synchronized (working) {
        working.remove(thread);
      }
      Thread.interrupted(); // An interrupt from stop must not reach the executor's next task.
    }
  }

  /** Stops waiting for hooks that called {@code System.exit}, which never returns. */
  void writeOffExitingHooks() {
    synchronized (working) {
      for (Thread thread : List.copyOf(working.keySet())) {
        if (Arrays.stream(thread.getStackTrace()).anyMatch(HookThreads::isExit)) {
          requireNonNull(working.remove(thread)).writeOffRunningHook();
        }
      }
    }
  }

  private static boolean isExit(StackTraceElement frame) {
    return frame.getClassName().equals("java.lang.Runtime") && frame.getMethodName().equals("exit");
  }

  void stop() {
    own.shutdown();
    synchronized (working) {
      working.keySet().forEach(Thread::interrupt);
    }
  }

  /** A task that refuses to run inside {@code execute}, on the thread that submits it. */
  private static final class Offer implements Runnable {
    private final Runnable work;
    private volatile @Nullable Thread submitter = Thread.currentThread();
    private boolean ranInline;

    Offer(Runnable work) {
      this.work = work;
    }

    void submitTo(Executor executor) {
      try {
        executor.execute(this);
      } finally {
        submitter = null;
      }
      if (ranInline) {
        throw new RejectedExecutionException("The executor ran a hook on the caller's thread");
      }
    }

    @Override
    public void run() {
      if (Thread.currentThread().equals(submitter)) {
        ranInline = true;
      } else {
        work.run();
      }
    }
  }
}
