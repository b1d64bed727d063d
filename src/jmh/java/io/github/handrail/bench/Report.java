package io.github.handrail.bench;

import java.util.ArrayList;
import java.util.List;

/** The results as Markdown. Each row is printed as it is added. */
final class Report {
  final Chart chart = new Chart();
  private final List<String> lines = new ArrayList<>();

  Report(String heading) {
    add(heading);
    add("");
    add("| Work | Handrail | Against | Its figure | Ratio | Target | Verdict |");
    add("|---|--:|---|--:|--:|---|---|");
  }

  /** Adds a comparison of times that has no target. */
  void compare(String work, Figure ours, Figure other) {
    row(work, ours, other, timeRatio(ours, other), "", "");
  }

  /** Adds two figures that are not times. */
  void beside(String work, Figure ours, Figure other) {
    row(work, ours, other, "", "", "");
  }

  /** Adds a comparison in which Handrail may take at most this multiple of the other's time. */
  void within(String work, Figure ours, Figure other, double limit) {
    String verdict = verdict(ours, other.per(1 / limit));
    row(work, ours, other, timeRatio(ours, other), "≤ " + plain(limit) + "x the time", verdict);
  }

  /** Adds a comparison in which Handrail must be at least this many times as fast. */
  void faster(String work, Figure ours, Figure other, double factor) {
    String ratio = Figure.digits(other.median() / ours.median()) + "x as fast";
    String verdict = verdict(ours, other.per(factor));
    row(work, ours, other, ratio, "≥ " + plain(factor) + "x as fast", verdict);
  }

  /** Adds a figure of Handrail's that has a limit of its own. The other may be null. */
  void atMost(String work, Figure ours, Figure other, double limit) {
    Figure bound = Figure.single("limit", ours.unit(), limit);
    row(work, ours, other, "", "≤ " + bound.text(), verdict(ours, bound));
  }

  String markdown() {
    return String.join("\n", lines) + "\n";
  }

  // The medians decide. Overlapping quartiles mean that another run could decide otherwise.
  private static String verdict(Figure ours, Figure bound) {
    if (ours.median() <= bound.median()) {
      return ours.high() <= bound.low() ? "met" : "met, within error";
    }
    return ours.low() > bound.high() ? "**missed**" : "**missed**, within error";
  }

  private static String timeRatio(Figure ours, Figure other) {
    return Figure.digits(ours.median() / other.median()) + "x the time";
  }

  private static String plain(double number) {
    return Double.toString(number).replaceFirst("\\.0$", "");
  }

  private void row(
      String work, Figure ours, Figure other, String ratio, String target, String verdict) {
    String against = other == null ? " | " : other.name() + " | " + other.text();
    add("| " + String.join(" | ", work, ours.text(), against, ratio, target, verdict) + " |");
  }

  private void add(String line) {
    lines.add(line);
    System.out.println(line);
  }
}
