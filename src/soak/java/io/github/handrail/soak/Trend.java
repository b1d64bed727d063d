package io.github.handrail.soak;

import static java.util.stream.Collectors.joining;

import io.github.handrail.soak.Event.Gauge;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * One measure of the steady node. Faults move its extremes, so the median is judged.
 *
 * @param quarters the sorted samples of each quarter of the run
 * @param slack how far the last quarter may lie above the second
 */
record Trend(String name, List<List<Long>> quarters, long slack) {
  /** A run of about five minutes. A shorter one is still warming up in its second quarter. */
  private static final int SAMPLES_TO_JUDGE = 20;

  static List<Trend> of(List<Gauge> gauges) {
    return List.of(
        of("heap after GC, KiB", gauges, Gauge::heapKib, 1_024),
        of("threads", gauges, Gauge::threads, 8),
        of("connections (sockets)", gauges, Gauge::sockets, 3),
        of("file descriptors", gauges, Gauge::descriptors, 8));
  }

  private static Trend of(
      String name, List<Gauge> gauges, Function<Gauge, Long> measure, long slack) {
    int size = gauges.size();
    List<List<Long>> quarters =
        IntStream.range(0, 4)
            .mapToObj(quarter -> gauges.subList(quarter * size / 4, (quarter + 1) * size / 4))
            .map(part -> part.stream().map(measure).sorted().toList())
            .toList();
    return new Trend(name, quarters, slack);
  }

  boolean grows() {
    return isJudged() && median(quarters.get(3)) > median(quarters.get(1)) + slack;
  }

  private boolean isJudged() {
    return quarters.get(1).size() >= SAMPLES_TO_JUDGE;
  }

  private static long median(List<Long> sorted) {
    return sorted.get(sorted.size() / 2);
  }

  @Override
  public String toString() {
    String cells = quarters.stream().map(Trend::cell).map("%21s"::formatted).collect(joining());
    String verdict = !isJudged() ? "too short to judge" : grows() ? "GROWS" : "flat";
    return "  %-22s%s  %s".formatted(name, cells, verdict);
  }

  private static String cell(List<Long> sorted) {
    return sorted.isEmpty()
        ? "-"
        : "%d (%d-%d)".formatted(median(sorted), sorted.get(0), sorted.get(sorted.size() - 1));
  }
}
