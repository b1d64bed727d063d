package io.github.handrail.bench;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Sets the results of {@link WidthBenchmark} beside their baselines. */
final class WidthCosts {
  // Leaves room for noise and for caches, and still catches a cost that is more than linear.
  private static final double LINEAR = 1.25;

  private WidthCosts() {}

  static void handlers(Run run) throws Exception {
    var costs = run.jmh(WidthBenchmark.class, "oneThread", List.of("dispatch:1000", "dispatch"), 2);
    Figure one = costs.get("dispatch").time().named("one handler");
    run.report()
        .within("`dispatch` among 1,000 handlers", costs.get("dispatch:1000").time(), one, 1.05);
  }

  static void calls(Run run) throws Exception {
    Figure plain = time(run, "handle").named("a plain `handle`");
    Map<String, String> paths = new LinkedHashMap<>();
    paths.put("dispatch", "`dispatch`");
    paths.put("timeout", "A call with a timeout");
    paths.put("denied", "A denial");
    paths.put("returned", "A returned failure");
    paths.put("thrown", "A thrown failure, repeated in the log");
    paths.put("logged:1", "A call with its small input logged");
    paths.put("logged:20000", "A call with its 1 MB input logged");
    for (var path : paths.entrySet()) {
      run.report().compare(path.getValue(), time(run, path.getKey()), plain);
    }
    var lean = run.jmh(CallBenchmark.class, "plain", List.of(Contender.LEAN_SPRING), 1);
    run.report()
        .within(
            "A call in a Spring transaction",
            time(run, "spring"),
            lean.get(Contender.LEAN_SPRING).time(),
            1.3);
    var two = run.jmh(WidthBenchmark.class, "twoThreads", List.of("handle"), 1).get("handle");
    run.report().compare("A call on each of two threads", two.time(), plain);
  }

  static void json(Run run) throws Exception {
    List<Figure> perKib = new ArrayList<>();
    for (int bytes : List.of(100, 10 * 1024, 1024 * 1024)) {
      Figure ours = time(run, "json:" + bytes);
      Figure bare = time(run, "jackson:" + bytes).named("bare Jackson");
      run.report().compare("`dispatchJson`, %s bytes".formatted(grouped(bytes)), ours, bare);
      perKib.add(ours.per(bytes / 1024.0));
    }
    Figure smaller = perKib.get(1).named("the same at 10 KiB");
    run.report().within("`dispatchJson` per KiB, at 1 MiB", perKib.get(2), smaller, LINEAR);
  }

  static void growth(Run run) throws Exception {
    grow(run, "batch", "A batch", "operation", 1, 16, 128);
    grow(run, "nested", "Nesting", "level", 1, 3, 10);
    grow(run, "replay", "A replay on H2 with its fingerprint", "input line", 1, 200, 20_000);
  }

  /** Reports the cost per unit at each size, against that at the size before. */
  private static void grow(Run run, String path, String work, String unit, int... sizes)
      throws Exception {
    Figure smaller = null;
    for (int size : sizes) {
      Figure each = time(run, path + ":" + size).per(size).named("the same at " + grouped(size));
      if (smaller != null) {
        String row = "%s, per %s, at %s".formatted(work, unit, grouped(size));
        run.report().within(row, each, smaller, LINEAR);
      }
      smaller = each;
    }
  }

  private static String grouped(int number) {
    return String.format(Locale.ROOT, "%,d", number);
  }

  private static Figure time(Run run, String subject) throws Exception {
    return run.jmh(WidthBenchmark.class, "oneThread", List.of(subject), 1).get(subject).time();
  }
}
