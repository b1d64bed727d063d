package io.github.handrail.internal.telemetry;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/** The one place that swallows what a meter registry, tracer or logger throws. */
final class Quietly {
  private static final Throttle WARNINGS = new Throttle();

  private Quietly() {}

  /** Returns null if the work throws. */
  static <T> @Nullable T get(Supplier<@Nullable T> work) {
    try {
      return work.get();
    } catch (Throwable e) {
      warn(e);
      return null;
    }
  }

  /** Every call asks this, so it is spared the lambda and the boxing of {@link #get}. */
  static boolean isDebugEnabled(Logger logger) {
    try {
      return logger.isDebugEnabled();
    } catch (Throwable e) {
      warn(e);
      return false;
    }
  }

  static void run(Runnable work) {
    try {
      work.run();
    } catch (Throwable e) {
      warn(e);
    }
  }

  static void warn(Throwable e) {
    try {
      if (WARNINGS.allows()) {
        Sinks.LOG.warn("Telemetry failed; results are not affected", Scrubbed.of(e, own -> false));
      }
    } catch (Throwable logIsBrokenToo) {
      // There is nowhere left to report it.
    }
  }
}
