package io.github.handrail.internal.telemetry;

import static java.util.Objects.requireNonNullElse;

import io.micrometer.core.instrument.MeterRegistry;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.trace.Tracer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;
import org.slf4j.event.Level;

/** Where a registry's telemetry goes, and the log lines that belong to no handler. */
public final class Sinks {
  static final Logger LOG = LoggerFactory.getLogger("io.github.handrail.Registry");

  final @Nullable MeterRegistry meters;
  final @Nullable Tracer tracer;
  private final @Nullable Predicate<Throwable> hasSafeMessage;
  private final Throttle executorWarnings = new Throttle();
  private final Repeats repeats = new Repeats();

  /**
   * Creates the sinks.
   *
   * @param hasSafeMessage picks the exceptions whose messages may be logged; null for all
   */
  public Sinks(
      @Nullable MeterRegistry meters,
      @Nullable OpenTelemetry otel,
      @Nullable Predicate<Throwable> hasSafeMessage) {
    String version =
        requireNonNullElse(Sinks.class.getPackage().getImplementationVersion(), "unknown");
    this.meters = meters;
    this.tracer =
        otel == null ? null : Quietly.get(() -> otel.getTracer("io.github.handrail", version));
    this.hasSafeMessage = hasSafeMessage;
  }

  /** Logs a line. A warning or error that keeps repeating is counted, and summarised later. */
  void log(Logger logger, Level level, @Nullable Throwable cause, String format, Object... values) {
    Quietly.run(
        () -> {
          if (logger.isEnabledForLevel(level)) {
            var line = new LogLine(logger, level, format, Arrays.asList(values));
            Repeats.Verdict verdict = admit(line, cause);
            if (verdict != Repeats.Verdict.LEFT_OUT) {
              line.write(verdict == Repeats.Verdict.FIRST ? shown(cause) : null);
            }
          }
        });
    summariseRepeats();
  }

  private Repeats.Verdict admit(LogLine line, @Nullable Throwable cause) {
    if (line.level().toInt() < Level.WARN.toInt()) {
      return Repeats.Verdict.FIRST;
    }
    List<Repeats.Summary> forgotten = new ArrayList<>(0);
    Repeats.Verdict verdict = repeats.admit(line.kind(cause), line, forgotten);
    forgotten.forEach(Sinks::write);
    return verdict;
  }

  private @Nullable Throwable shown(@Nullable Throwable cause) {
    return cause == null || hasSafeMessage == null ? cause : Scrubbed.of(cause, hasSafeMessage);
  }

  /** Logs the summaries that are due. It is cheap enough for the end of every call. */
  void summariseRepeats() {
    if (repeats.isDue()) {
      repeats.takeDue().forEach(Sinks::write);
    }
  }

  /** Logs every summary that is still owed. */
  void close() {
    repeats.close().forEach(Sinks::write);
  }

  private static void write(Repeats.Summary summary) {
    LogLine last = summary.last();
    Quietly.run(
        () -> {
          // The thread is in some call, whose user and trace have nothing to do with these lines.
          Map<String, String> callers = MDC.getCopyOfContextMap();
          MDC.clear();
          try {
            String text = "Left out {} repeated lines. The last was: {}";
            last.logger().atLevel(last.level()).log(text, summary.count(), last.text());
          } finally {
            MDC.setContextMap(requireNonNullElse(callers, Map.of()));
          }
        });
  }

  public void releaseFailed(Throwable e) {
    log(LOG, Level.WARN, e, "A connection could not be released cleanly; the result stands");
  }

  public void purgeFailed(Throwable e) {
    log(LOG, Level.WARN, e, "Expired idempotency keys could not be purged; will try again");
  }

  public void hookExecutorFailed(Throwable e) {
    if (executorWarnings.allows()) {
      log(LOG, Level.WARN, e, "The hook executor refused a task; using the registry's own threads");
    }
  }

  public void closedEarly(long calls, long hooks) {
    String text =
        "Closed with {} calls and {} hooks unfinished; see Registry.Builder.shutdownGrace";
    log(LOG, Level.WARN, null, text, calls, hooks);
  }
}
