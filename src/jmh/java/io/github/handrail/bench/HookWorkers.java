package io.github.handrail.bench;

import static io.github.handrail.bench.Contender.HANDRAIL;
import static io.github.handrail.bench.Contender.HAND_WRITTEN;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.handrail.CallOptions;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** What the hooks' throughput must not cost: idle CPU, isolation and a prompt start. */
final class HookWorkers implements AutoCloseable {
  private static final String BLOCK = "block";

  private final BlockingQueue<Long> starts = new LinkedBlockingQueue<>();
  private final Semaphore gate = new Semaphore(0);
  private final AtomicLong finished = new AtomicLong();
  private final StubDatabase database = StubDatabase.create();
  private final Random pauses = new Random(1);
  private final Contender contender;
  private long calls;
  private int heldUp;

  private HookWorkers(String name) {
    contender = Contender.create(name, new Rig(database, Rig.Work.NONE).withHook(this::hook));
  }

  static void measure(Run run) throws Exception {
    run.report().atMost("CPU of an idle registry", idleCpu(run), null, 0);
    try (var ours = new HookWorkers(HANDRAIL);
        var floor = new HookWorkers(HAND_WRITTEN)) {
      Map<String, HookWorkers> both = Map.of(HANDRAIL, ours, HAND_WRITTEN, floor);
      Map<String, Figure> free = startDelays(run, both, 0);
      String work = "Start of a hook under light load, p99";
      run.report().atMost(work, free.get(HANDRAIL), free.get(HAND_WRITTEN), 1e6);

      Map<String, Figure> behind = startDelays(run, both, Chores.HOOK_THREADS - 1);
      work = "Start of a hook behind seven blocked ones, p99";
      run.report().compare(work, behind.get(HANDRAIL), behind.get(HAND_WRITTEN));
      Figure heldUp = Figure.single(HANDRAIL, "hooks", ours.heldUp);
      run.report().atMost("Held up until the blocked ones ended", heldUp, null, 0);
    }
  }

  private static Map<String, Figure> startDelays(
      Run run, Map<String, HookWorkers> contenders, int blocked) throws Exception {
    Map<String, List<Double>> percentiles = new HashMap<>();
    run.alternate(
        List.of(HANDRAIL, HAND_WRITTEN),
        1,
        5,
        (name, round) -> {
          HookWorkers workers = contenders.get(name);
          List<Double> delays = new ArrayList<>();
          do {
            delays.add(workers.probe(blocked));
            // Each hook that is held up costs a second, and a few prove the point.
          } while (delays.size() < run.size(500, 20) && workers.heldUp < 5);
          if (round >= 0) {
            Run.listOf(percentiles, name).add(Figure.nanos(name, delays).quantile(0.99));
          }
        });
    return Run.figures(percentiles);
  }

  /** Returns the time from the start of a call to the start of its hook. */
  private double probe(int blocked) throws Exception {
    // From 10 µs to 5 ms, evenly by magnitude, to meet a worker in each stage of falling asleep.
    LockSupport.parkNanos((long) (10_000 * Math.pow(500, pauses.nextDouble())));
    for (int i = 0; i < blocked; i++) {
      contender.call(BLOCK);
    }
    long before = System.nanoTime();
    contender.call(Rig.INPUT);
    Long start = starts.poll(1, SECONDS);
    gate.release(blocked);
    if (start == null) {
      heldUp++;
      start = starts.poll(60, SECONDS);
    }
    calls += blocked + 1;
    Verify.reaches("finished hooks", calls, finished::get);
    Verify.equal("commits", calls, database.commits());
    return start - before;
  }

  private void hook(String input) {
    if (input.equals(BLOCK)) {
      gate.acquireUninterruptibly();
    } else {
      starts.add(System.nanoTime());
    }
    finished.incrementAndGet();
  }

  /** Uses hooks and timeouts, then reads the CPU clocks of all the threads that this started. */
  private static Figure idleCpu(Run run) throws InterruptedException {
    Set<Thread> earlier = Thread.getAllStackTraces().keySet();
    var hooks = new AtomicLong();
    Rig rig =
        new Rig(StubDatabase.create(), Rig.Work.NONE).withHook(input -> hooks.incrementAndGet());
    try (var handrail = new WithHandrail(rig)) {
      for (int i = 0; i < 5_000; i++) {
        handrail.call(Rig.INPUT, CallOptions.defaults().withTimeout(Duration.ofSeconds(30)));
      }
      Verify.reaches("finished hooks", 5_000, hooks::get);
      Thread.sleep(1_000);
      int millis = run.size(5_000, 100);
      Map<Thread, Long> before = cpuClocks(earlier);
      Thread.sleep(millis);
      Map<Thread, Long> used = cpuClocks(earlier);
      used.replaceAll((thread, clock) -> clock - before.getOrDefault(thread, 0L));
      long nanos = used.values().stream().mapToLong(each -> Math.max(0, each)).sum();
      return Figure.single(HANDRAIL, "µs a second", (double) nanos / millis);
    }
  }

  private static Map<Thread, Long> cpuClocks(Set<Thread> ignored) {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    Map<Thread, Long> clocks = new HashMap<>();
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      if (!ignored.contains(thread)) {
        clocks.put(thread, threads.getThreadCpuTime(thread.getId()));
      }
    }
    return clocks;
  }

  @Override
  public void close() {
    contender.close();
  }
}
