package io.github.handrail.soak;

import io.github.handrail.soak.Event.Gauge;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * One measure of the steady node, in each quarter of a run. Load moves its peaks; only a leak lifts
 * its lowest value.
 */
record Trend(String name, List<LongSummaryStatistics> quarters, long slack) {
  /** About five minutes. A shorter run is still warming up in its second quarter. */
  private static final int SAMPLES_TO_JUDGE = 12;

  static List<Trend> of(List<Gauge> gauges) {
    return List.of(
        of("heap after GC, KiB", gauges, Gauge::heapKib, 1_024),
        of("threads", gauges, Gauge::threads, 16),
        of("open files and sockets", gauges, Gauge::descriptors, 16),
        of("connections in the pool", gauges, Gauge::connections, 8),
        of("connections borrowed", gauges, Gauge::borrowed, 3));
  }

  private static Trend of(
      String name, List<Gauge> gauges, ToLongFunction<Gauge> measure, long slack) {
    int size = gauges.size();
    List<LongSummaryStatistics> quarters =
        IntStream.range(0, 4)
            .mapToObj(quarter -> gauges.subList(quarter * size / 4, (quarter + 1) * size / 4))
            .map(part -> part.stream().mapToLong(measure).summaryStatistics())
            .toList();
    return new Trend(name, quarters, slack);
  }

  boolean grows() {
    LongSummaryStatistics warm = quarters.get(1);
    return warm.getCount() >= SAMPLES_TO_JUDGE && quarters.get(3).getMin() > warm.getMin() + slack;
  }

  @Override
  public String toString() {
    String ranges =
        quarters.stream()
            .map(part -> part.getCount() == 0 ? "" : part.getMin() + "-" + part.getMax())
            .map("%14s"::formatted)
            .collect(Collectors.joining());
    return "  %-24s%s%s".formatted(name, ranges, grows() ? "  GROWS" : "");
  }
}
