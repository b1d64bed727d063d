package io.github.handrail.testing;

import io.github.handrail.BaseHandler;
import io.github.handrail.HandlerContext;
import io.github.handrail.IdempotencyOptions;
import io.github.handrail.Interceptor;
import io.github.handrail.Receipt;
import io.github.handrail.Registry;
import io.github.handrail.Result;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * A real {@link Registry} that needs no database, and that holds every {@code afterCommit} until
 * the test runs or loses it. Handlers may be called from any thread; use this object from one.
 */
public final class TestRegistry implements AutoCloseable {
  private final Deque<Runnable> held = new ConcurrentLinkedDeque<>();
  private final Set<String> unstorable = new CopyOnWriteArraySet<>();
  private final Gate gate = new Gate();
  private final Registry registry;

  private TestRegistry(Consumer<Registry.Builder> setUp) {
    // The gate is outermost, so that no interceptor sees a lost hook.
    var builder = Registry.builder().dataSource(NoDatabase.dataSource()).interceptor(gate);
    setUp.accept(builder.onUnstorableOutput(this::report));
    // Held hooks never finish by themselves, so the JVM must not wait long for them when it exits.
    // A purge of keys that has just started needs a moment.
    registry = builder.hookExecutor(this::hold).shutdownGrace(Duration.ofSeconds(1)).build();
  }

  /**
   * A transaction's remaining hooks come back just before one of them starts, and stay in front.
   */
  private void hold(Runnable work) {
    if (Thread.currentThread().equals(gate.starting)) {
      held.addFirst(work);
    } else {
      held.addLast(work);
    }
  }

  private void report(String problem) {
    if (unstorable.add(problem)) {
      LoggerFactory.getLogger(TestRegistry.class).warn(problem);
    }
  }

  /**
   * Creates one without a database: mutations run and nest as usual and idempotency keys are kept
   * in memory, but SQL fails the call.
   */
  public static TestRegistry create() {
    return create(builder -> builder.idempotency(IdempotencyOptions.defaults()));
  }

  /**
   * Creates one with settings of your own, such as a real data source. A hook executor and a
   * shutdown grace are ignored. Idempotency is off unless they turn it on.
   */
  public static TestRegistry create(Consumer<Registry.Builder> setUp) {
    return new TestRegistry(setUp);
  }

  /** Returns the registry, for dispatching and for code that registers its own handlers. */
  public Registry registry() {
    return registry;
  }

  /** Calls {@link Registry#register}. */
  public <H extends BaseHandler<?, ?>> H register(H handler) {
    return registry.register(handler);
  }

  /**
   * Runs the held hooks and any that they cause, one at a time on another thread, and waits for
   * them.
   *
   * @return their receipts, in the order in which they ran
   * @throws AssertionError once all have run, if any threw; its cause is the first throw
   */
  public List<Receipt<?, ?>> runHooks() {
    return release(false);
  }

  /**
   * Discards the held hooks, as a crash right after their commits would.
   *
   * @return their receipts
   */
  public List<Receipt<?, ?>> loseHooks() {
    return release(true);
  }

  /**
   * Returns why outputs of the successes so far could not have been stored under an idempotency
   * key. Each reason is also logged once, as a warning.
   */
  public List<String> unstorableOutputs() {
    return List.copyOf(unstorable);
  }

  /** Loses the hooks that are still held, and closes the registry. */
  @Override
  public void close() {
    loseHooks();
    registry.close();
  }

  private List<Receipt<?, ?>> release(boolean lose) {
    var round = new Round(lose, new ArrayList<>(), new ArrayList<>());
    gate.round = round;
    while (!held.isEmpty() || !registry.awaitHooks(Duration.ofMillis(1))) {
      Runnable work = held.poll();
      if (work != null) {
        runElsewhere(work);
      }
    }
    if (!round.thrown.isEmpty()) {
      var error = new AssertionError("An afterCommit threw", round.thrown.get(0));
      round.thrown.stream().skip(1).forEach(error::addSuppressed);
      throw error;
    }
    return List.copyOf(round.receipts);
  }

  /** As in production, a hook must not find the caller's thread-locals. */
  private void runElsewhere(Runnable work) {
    var thread = new Thread(null, work, "handrail-test-hook", 0, false);
    thread.setDaemon(true);
    gate.starting = thread;
    thread.start();
    boolean interrupted = Thread.interrupted();
    while (thread.isAlive()) {
      try {
        thread.join();
      } catch (InterruptedException e) {
        interrupted = true;
        thread.interrupt(); // So that a test's timeout ends a hook that hangs.
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** One release. Starting and joining each hook's thread makes its lists safe to share. */
  private record Round(boolean lose, List<Receipt<?, ?>> receipts, List<Throwable> thrown) {}

  private static final class Gate implements Interceptor {
    Round round = new Round(true, List.of(), List.of());

    /** The thread that is about to run a hook, until the hook has begun. */
    volatile @Nullable Thread starting;

    @Override
    public Result<?> intercept(Invocation invocation) throws Exception {
      return invocation.proceed();
    }

    @Override
    public void aroundHook(Receipt<?, ?> receipt, HandlerContext ctx, Hook hook) throws Exception {
      starting = null;
      round.receipts.add(receipt);
      try {
        if (!round.lose) {
          hook.run();
        }
      } catch (Throwable e) {
        round.thrown.add(e);
        throw e;
      }
    }
  }
}
