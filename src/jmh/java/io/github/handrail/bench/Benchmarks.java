package io.github.handrail.bench;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** Runs the groups named as arguments, or all, and reports. See docs/performance.md. */
public final class Benchmarks {
  private static final Path OUTPUT = Path.of("target", "benchmarks");

  private interface Body {
    void measure(Run run) throws Exception;
  }

  @SuppressWarnings("ImmutableEnumChecker")
  private enum Group {
    NETWORK(true, Network::measure),
    HOOK(false, PipelineCosts::hooked),
    CALL(false, PipelineCosts::plain),
    TRACED(false, PipelineCosts::traced),
    H2(false, PipelineCosts::h2),
    INSERT(true, PostgresWrites::insert),
    KEYED(true, PostgresWrites::keyed),
    DURABLE(true, DurableEffects::measure),
    MILLION(true, MillionKeys::measure),
    HANDLERS(false, WidthCosts::handlers),
    COLD(false, ColdStart::measure),
    WORKERS(false, HookWorkers::measure),
    WIDTH(false, WidthCosts::calls),
    JSON(false, WidthCosts::json),
    GROWTH(false, WidthCosts::growth);

    final boolean needsPostgres;
    final Body body;

    Group(boolean needsPostgres, Body body) {
      this.needsPostgres = needsPostgres;
      this.body = body;
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  private Benchmarks() {}

  public static void main(String[] args) throws Exception {
    List<String> words = new ArrayList<>(List.of(args));
    boolean smoke = words.remove("smoke");
    List<Group> groups = choose(words);
    Parity.check();

    var report = new Report(smoke ? "A smoke run: its figures mean nothing." : machine());
    Files.createDirectories(OUTPUT);
    Path chart = OUTPUT.resolve("performance.svg");
    Files.deleteIfExists(chart);
    List<String> seconds = new ArrayList<>();
    for (Group group : groups) {
      long start = System.nanoTime();
      group.body.measure(new Run(smoke, report));
      seconds.add(group + " " + (System.nanoTime() - start) / 1_000_000_000);
      // After each group, so that a later failure loses nothing.
      Files.writeString(OUTPUT.resolve("results.md"), report.markdown());
      if (!report.chart.isEmpty()) {
        Files.writeString(chart, report.chart.svg());
      }
    }
    System.out.println("\nWritten to " + OUTPUT + ". Seconds taken: " + String.join(", ", seconds));
  }

  private static List<Group> choose(List<String> words) {
    List<Group> all = Arrays.asList(Group.values());
    for (String word : words) {
      if (!word.equals("all") && all.stream().noneMatch(group -> group.toString().equals(word))) {
        refuse(
            "There is no group " + word + ". Choose all or any of " + all + ", and perhaps smoke.");
      }
    }
    List<Group> chosen =
        words.isEmpty() || words.contains("all")
            ? all
            : all.stream().filter(group -> words.contains(group.toString())).toList();
    List<Group> needy = chosen.stream().filter(group -> group.needsPostgres).toList();
    if (!needy.isEmpty() && System.getenv().getOrDefault("HANDRAIL_POSTGRES_URL", "").isBlank()) {
      refuse(
          "Set HANDRAIL_POSTGRES_URL to a JDBC URL with credentials, or leave out " + needy + ".");
    }
    return chosen;
  }

  private static void refuse(String message) {
    System.err.println(message);
    System.exit(2);
  }

  private static String machine() {
    return "Java %s on %s %s, %s cores."
        .formatted(
            System.getProperty("java.version"),
            System.getProperty("os.name"),
            System.getProperty("os.arch"),
            Runtime.getRuntime().availableProcessors());
  }
}
