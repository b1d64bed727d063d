package io.github.handrail.soak;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.soak.Checker.Violation;
import io.github.handrail.soak.Event.Fault;
import io.github.handrail.soak.Event.Gauge;
import io.github.handrail.soak.Figures.Figure;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class VerdictTest {
  @Test
  void aViolationFailsTheRun() {
    var story = new Story().credit(0, 1);
    List<Violation> violations = Checker.check(story.history(), story.snapshot());
    assertThat(new Verdict(List.of(), List.of(), violations).exitCode()).isOne();
  }

  @Test
  void aRunThatDidTooLittleFails() {
    var story = new Story().add(new Fault(Chaos.Kind.KILL_NODE, 0));
    List<Figure> figures = new Figures(story.history(), 60).with(story.snapshot()).all();
    assertThat(figures.stream().filter(Figure::tooFew).map(figure -> figure.name().strip()))
        .contains("calls", "hooks", "faults", "KILL_DATABASE", "answered REPLAYED", "deleted files")
        .doesNotContain("KILL_NODE");
    assertThat(new Verdict(figures, List.of(), List.of()).exitCode()).isOne();
  }

  @Test
  void aLeakOfAnyKindFailsTheRun() {
    assertThat(exitCode(tick -> new Gauge(10_000 + 50 * tick, 30, 100, 8))).isOne();
    assertThat(exitCode(tick -> new Gauge(10_000, 30 + tick / 4, 100, 8))).isOne();
    assertThat(exitCode(tick -> new Gauge(10_000, 30, 100 + tick / 4, 8))).isOne();
    assertThat(exitCode(tick -> new Gauge(10_000, 30, 100, 8 + tick / 10))).isOne();
  }

  @Test
  void warmingUpAndSpikesAreNoLeak() {
    assertThat(exitCode(tick -> new Gauge(tick < 25 ? 5_000 : 10_000, tick > 95 ? 60 : 30, 100, 8)))
        .isZero();
  }

  private static int exitCode(LongFunction<Gauge> sample) {
    List<Trend> trends = Trend.of(LongStream.range(0, 100).mapToObj(sample).toList());
    return new Verdict(List.of(), trends, List.of()).exitCode();
  }
}
