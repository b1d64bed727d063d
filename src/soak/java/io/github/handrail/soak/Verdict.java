package io.github.handrail.soak;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.github.handrail.soak.Checker.Violation;
import java.io.PrintStream;
import java.util.List;
import java.util.TreeMap;

/** What a run did and what was wrong with it. */
record Verdict(List<Figures.Figure> figures, List<Trend> trends, List<Violation> violations) {
  int exitCode() {
    return violations.isEmpty() && tooFew() == 0 && growing() == 0 ? 0 : 1;
  }

  void print(PrintStream out) {
    figures.forEach(out::println);
    out.println("The node that was never stopped, median (range) in each quarter:");
    trends.forEach(out::println);
    violations.stream()
        .collect(groupingBy(Violation::rule, TreeMap::new, toList()))
        .forEach(
            (rule, all) ->
                out.printf("%s: %d, such as %s%n", rule, all.size(), all.get(0).evidence()));
    out.printf(
        "The soak %s: %d violations, %d counts too low, %d measures growing.%n",
        exitCode() == 0 ? "passed" : "FAILED", violations.size(), tooFew(), growing());
  }

  private long tooFew() {
    return figures.stream().filter(Figures.Figure::tooFew).count();
  }

  private long growing() {
    return trends.stream().filter(Trend::grows).count();
  }
}
