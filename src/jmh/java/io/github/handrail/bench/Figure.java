package io.github.handrail.bench;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;

/** Repeated measurements of one quantity, shown as their median and quartiles. */
record Figure(String name, String unit, List<Double> samples) {
  static final String NANOS = "ns";

  Figure {
    if (samples.isEmpty()) {
      throw new IllegalStateException("Nothing was measured for " + name);
    }
    samples = samples.stream().sorted().toList();
  }

  static Figure nanos(String name, List<Double> samples) {
    return new Figure(name, NANOS, samples);
  }

  static Figure single(String name, String unit, double value) {
    return new Figure(name, unit, List.of(value));
  }

  double quantile(double fraction) {
    double rank = fraction * (samples.size() - 1);
    double below = samples.get((int) rank);
    return below + (rank - Math.floor(rank)) * (samples.get((int) Math.ceil(rank)) - below);
  }

  double median() {
    return quantile(0.5);
  }

  double low() {
    return quantile(0.25);
  }

  double high() {
    return quantile(0.75);
  }

  Figure named(String newName) {
    return new Figure(newName, unit, samples);
  }

  Figure per(double count) {
    return new Figure(name, unit, samples.stream().map(sample -> sample / count).toList());
  }

  String text() {
    int thousands = !unit.equals(NANOS) || median() < 1e4 ? 0 : median() < 1e7 ? 1 : 2;
    double scale = Math.pow(1000, thousands);
    String median = digits(median() / scale) + " " + List.of(unit, "µs", "ms").get(thousands);
    return digits(low()).equals(digits(high()))
        ? median.strip()
        : "%s (%s–%s)".formatted(median, digits(low() / scale), digits(high() / scale));
  }

  /** Rounds to three significant digits. */
  static String digits(double value) {
    return new BigDecimal(value, new MathContext(3)).toPlainString();
  }
}
