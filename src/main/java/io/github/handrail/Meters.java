package io.github.handrail;

import io.github.handrail.internal.hooks.Lane;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One handler's meters. A meter that is missing or broken is skipped, so no method throws. */
final class Meters {
  final @Nullable Counter invoked;
  final @Nullable Counter succeeded;
  final @Nullable Timer duration;
  final @Nullable Counter retried;
  final @Nullable Counter replayed;
  final @Nullable Timer hookDuration;
  final @Nullable Counter hookFailed;
  final @Nullable Counter hookDropped;
  private final @Nullable Gauge hookPending;
  private final @Nullable MeterRegistry registry;
  private final String handler;
  // Filled as statuses occur, to spare the backend a dozen idle series for each handler.
  private final Map<Status, Counter> failed = new ConcurrentHashMap<>();

  Meters(@Nullable MeterRegistry registry, String handler, @Nullable Lane lane) {
    this.registry = registry;
    this.handler = handler;
    invoked = counter("handrail.handler.invoked");
    succeeded = counter("handrail.handler.succeeded");
    duration = timer("handrail.handler.duration");
    retried = counter("handrail.handler.retried");
    replayed = counter("handrail.handler.replayed");
    hookDuration = lane == null ? null : timer("handrail.hook.duration");
    hookFailed = lane == null ? null : counter("handrail.hook.failed");
    hookDropped = lane == null ? null : counter("handrail.hook.dropped");
    hookPending =
        lane == null
            ? null
            : make(
                r ->
                    Gauge.builder("handrail.hook.pending", lane::pending)
                        .tag("handler", handler)
                        .register(r));
  }

  @Nullable Counter failed(Status status) {
    Counter counter = failed.get(status);
    if (counter == null) {
      counter =
          make(
              r ->
                  r.counter(
                      "handrail.handler.failed", "handler", handler, "status", status.name()));
      if (counter != null) {
        failed.put(status, counter);
      }
    }
    return counter;
  }

  /** A gauge that stayed would go on showing this lane, and hide a later registry's. */
  void close() {
    if (hookPending != null) {
      make(r -> r.remove(hookPending));
    }
  }

  static void count(@Nullable Counter counter) {
    try {
      if (counter != null) {
        counter.increment();
      }
    } catch (Throwable e) {
      Sinks.broken(e);
    }
  }

  static void time(@Nullable Timer timer, long nanos) {
    try {
      if (timer != null) {
        timer.record(nanos, TimeUnit.NANOSECONDS);
      }
    } catch (Throwable e) {
      Sinks.broken(e);
    }
  }

  private @Nullable Counter counter(String name) {
    return registry == null ? null : make(r -> r.counter(name, "handler", handler));
  }

  private @Nullable Timer timer(String name) {
    return registry == null ? null : make(r -> r.timer(name, "handler", handler));
  }

  private <M extends Meter> @Nullable M make(Function<MeterRegistry, @Nullable M> maker) {
    try {
      return registry == null ? null : maker.apply(registry);
    } catch (Throwable e) {
      Sinks.broken(e);
      return null;
    }
  }
}
