package io.github.handrail;

import static java.util.Objects.requireNonNullElse;

import io.micrometer.core.instrument.MeterRegistry;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.trace.Tracer;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Where a registry's telemetry goes, and the log lines that belong to no handler. Never throws. */
final class Sinks {
  private static final Logger LOG = LoggerFactory.getLogger(Registry.class);
  private static final Throttle BROKEN = new Throttle();

  final @Nullable MeterRegistry meters;
  final @Nullable Tracer tracer;
  private final boolean logExceptionMessages;
  private final Throttle executorWarnings = new Throttle();

  Sinks(
      @Nullable MeterRegistry meters, @Nullable OpenTelemetry otel, boolean logExceptionMessages) {
    this.meters = meters;
    this.tracer = otel == null ? null : tracer(otel);
    this.logExceptionMessages = logExceptionMessages;
  }

  private static @Nullable Tracer tracer(OpenTelemetry otel) {
    try {
      String version = Registry.class.getPackage().getImplementationVersion();
      return otel.getTracer("io.github.handrail", requireNonNullElse(version, "unknown"));
    } catch (Throwable e) {
      broken(e);
      return null;
    }
  }

  void log(Logger logger, Level level, @Nullable Throwable cause, String format, Object... values) {
    try {
      if (logger.isEnabledForLevel(level)) {
        Throwable shown = cause == null || logExceptionMessages ? cause : Scrubbed.of(cause);
        logger.atLevel(level).setCause(shown).log(format, values);
      }
    } catch (Throwable e) {
      broken(e);
    }
  }

  void releaseFailed(Throwable e) {
    log(LOG, Level.WARN, e, "A connection could not be released cleanly; the result stands");
  }

  void purgeFailed(Throwable e) {
    log(LOG, Level.WARN, e, "Expired idempotency keys could not be purged; will try again");
  }

  void hookExecutorFailed(Throwable e) {
    if (executorWarnings.allows()) {
      log(LOG, Level.WARN, e, "The hook executor refused a task; using the registry's own threads");
    }
  }

  void closedEarly(long calls, long hooks) {
    log(
        LOG,
        Level.WARN,
        null,
        "Closed with {} calls and {} hooks unfinished; see Registry.Builder.shutdownGrace",
        calls,
        hooks);
  }

  /** Reports a meter, tracer or logger that threw, if the log still works. */
  static void broken(Throwable e) {
    try {
      if (BROKEN.allows()) {
        LOG.warn("Telemetry failed; results are not affected", Scrubbed.of(e));
      }
    } catch (Throwable nowhereLeftToSayIt) {
      // A result must not depend on telemetry.
    }
  }

  /** Lets one warning through each minute. */
  static final class Throttle {
    private final AtomicLong next = new AtomicLong(System.nanoTime());

    boolean allows() {
      long due = next.get();
      long now = System.nanoTime();
      return now - due >= 0 && next.compareAndSet(due, now + TimeUnit.MINUTES.toNanos(1));
    }
  }
}
