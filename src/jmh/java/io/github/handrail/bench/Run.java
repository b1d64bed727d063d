package io.github.handrail.bench;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/**
 * The ways to measure. All of them let the contenders take turns, in an order that reverses each
 * round, so that a drift in the machine's speed hits them alike.
 *
 * @param smoke whether to do only enough to show that everything runs
 */
record Run(boolean smoke, Report report) {
  /** What JMH found for one subject, per operation. */
  record Cost(Figure time, Figure bytes) {}

  /** One contender's part in a race. Only {@code call} and {@code finish} are timed. */
  interface Entrant {
    default void prepare(int calls) {}

    void call(int index) throws Exception;

    /** Waits for whatever the calls left running. */
    default void finish(int calls) throws InterruptedException {}

    void verify(int calls);
  }

  interface Turn<T> {
    void take(T contender, int round) throws Exception;
  }

  int size(int full, int whenSmoke) {
    return smoke ? whenSmoke : full;
  }

  /** Gives each contender a turn a round. The warm-up rounds have negative numbers. */
  <T> void alternate(List<T> contenders, int warmUps, int rounds, Turn<T> turn) throws Exception {
    List<T> order = new ArrayList<>(contenders);
    for (int round = -size(warmUps, 0); round < size(rounds, 1); round++) {
      for (T contender : order) {
        turn.take(contender, round);
      }
      Collections.reverse(order);
    }
  }

  /** Runs one JMH method for each subject, in this many JVMs each. */
  Map<String, Cost> jmh(
      Class<? extends Timed> type, String method, List<String> subjects, int forks)
      throws Exception {
    Map<String, List<IterationResult>> iterations = new LinkedHashMap<>();
    alternate(
        subjects,
        0,
        forks,
        (subject, round) ->
            listOf(iterations, subject).addAll(fork(type.getName() + "." + method, subject)));
    Map<String, Cost> costs = new LinkedHashMap<>();
    iterations.forEach((subject, results) -> costs.put(subject, cost(subject, results)));
    return costs;
  }

  private List<IterationResult> fork(String benchmark, String subject) throws RunnerException {
    ChainedOptionsBuilder options =
        new OptionsBuilder()
            .include(Pattern.quote(benchmark) + "$")
            .param("subject", subject)
            .addProfiler(GCProfiler.class)
            .shouldFailOnError(true)
            .verbosity(VerboseMode.SILENT);
    if (smoke) {
      options.forks(0).warmupIterations(0);
      options.measurementIterations(1).measurementTime(TimeValue.milliseconds(20));
    } else if (subject.equals(Contender.ANNOTATED_SPRING)) {
      options.warmupIterations(20); // It has several times as much code to compile.
    }
    var result = new Runner(options.build()).runSingle().getAggregatedResult();
    return List.copyOf(result.getIterationResults());
  }

  private static Cost cost(String subject, List<IterationResult> results) {
    List<Double> times = new ArrayList<>();
    List<Double> bytes = new ArrayList<>();
    for (IterationResult result : results) {
      times.add(result.getPrimaryResult().getScore());
      var allocated = result.getSecondaryResults().get("gc.alloc.rate.norm");
      bytes.add(allocated.getScore());
    }
    return new Cost(Figure.nanos(subject, times), new Figure(subject, "bytes", bytes));
  }

  /** Returns each entrant's elapsed time per call, over rounds of calls shared among threads. */
  Map<String, Figure> race(
      Map<String, Entrant> entrants, int threads, int calls, int warmUps, int rounds)
      throws Exception {
    Map<String, List<Double>> times = new LinkedHashMap<>();
    ExecutorService callers = Executors.newFixedThreadPool(threads);
    try {
      alternate(
          List.copyOf(entrants.keySet()),
          warmUps,
          rounds,
          (name, round) -> {
            double time = lap(entrants.get(name), callers, threads, size(calls, 64));
            if (round >= 0) {
              listOf(times, name).add(time);
            }
          });
    } finally {
      callers.shutdownNow();
    }
    return figures(times);
  }

  private static double lap(Entrant entrant, ExecutorService callers, int threads, int calls)
      throws Exception {
    var next = new AtomicInteger();
    Callable<Void> caller =
        () -> {
          for (int i = next.getAndIncrement(); i < calls; i = next.getAndIncrement()) {
            entrant.call(i);
          }
          return null;
        };
    entrant.prepare(calls);
    long start = System.nanoTime();
    for (Future<Void> done : callers.invokeAll(Collections.nCopies(threads, caller))) {
      done.get();
    }
    entrant.finish(calls);
    long elapsed = System.nanoTime() - start;
    entrant.verify(calls);
    return (double) elapsed / calls;
  }

  static <T> List<T> listOf(Map<String, List<T>> lists, String name) {
    return lists.computeIfAbsent(name, key -> new ArrayList<>());
  }

  static Map<String, Figure> figures(Map<String, List<Double>> times) {
    Map<String, Figure> figures = new LinkedHashMap<>();
    times.forEach((name, samples) -> figures.put(name, Figure.nanos(name, samples)));
    return figures;
  }
}
