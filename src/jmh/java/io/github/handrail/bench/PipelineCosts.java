package io.github.handrail.bench;

import static io.github.handrail.bench.Contender.ANNOTATED_SPRING;
import static io.github.handrail.bench.Contender.HANDRAIL;
import static io.github.handrail.bench.Contender.HAND_WRITTEN;

import io.github.handrail.bench.Run.Cost;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Holds the results of {@link CallBenchmark} and {@link H2Benchmark} against their targets. */
final class PipelineCosts {
  private PipelineCosts() {}

  static void hooked(Run run) throws Exception {
    String work = "A call and its hook";
    Map<String, Cost> costs = againstPeers(run, "hooked", work, 2);
    run.report().compare(work, costs.get(HANDRAIL).time(), costs.get(HAND_WRITTEN).time());
  }

  static void plain(Run run) throws Exception {
    String work = "A call";
    Map<String, Cost> costs = againstPeers(run, "plain", work, 1.5);
    Cost ours = costs.get(HANDRAIL);
    Cost floor = costs.get(HAND_WRITTEN);
    run.report().compare(work, ours.time(), floor.time());
    run.report().beside("Allocated by a call", ours.bytes(), floor.bytes());
  }

  static void traced(Run run) throws Exception {
    String work = "A call with the tracing SDK and Prometheus";
    Map<String, Cost> costs = againstPeers(run, "traced", work, 1);
    run.report().compare(work, costs.get(HANDRAIL).time(), costs.get(HAND_WRITTEN).time());
  }

  static void h2(Run run) throws Exception {
    onH2(run, "update", "One update on H2");
    onH2(run, "read", "Reading 10,000 rows on H2");
  }

  private static void onH2(Run run, String method, String work) throws Exception {
    var costs = run.jmh(H2Benchmark.class, method, List.of(HANDRAIL, HAND_WRITTEN), 3);
    run.report().within(work, costs.get(HANDRAIL).time(), costs.get(HAND_WRITTEN).time(), 1.1);
  }

  private static Map<String, Cost> againstPeers(
      Run run, String method, String work, double overLean) throws Exception {
    Map<String, Cost> costs = run.jmh(CallBenchmark.class, method, Contender.ALL, 2);
    Figure ours = costs.get(HANDRAIL).time();
    Stream.of(Contender.PIPELINR, Contender.LEAN_SPRING, Contender.LEAN_AXON)
        .map(peer -> costs.get(peer).time())
        .sorted(Comparator.comparingDouble(Figure::median))
        .forEach(peer -> run.report().faster(work, ours, peer, overLean));
    run.report().compare(work, ours, costs.get(ANNOTATED_SPRING).time());
    run.report().chart.panel(work, costs.values().stream().map(Cost::time).toList());
    return costs;
  }
}
