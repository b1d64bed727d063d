package io.github.handrail.internal.telemetry;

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

/** One handler's meters. With no registry, or a broken one, they are null and are skipped. */
final class Meters {
  final @Nullable Counter invoked;
  final @Nullable Counter succeeded;
  final @Nullable Timer duration;
  final @Nullable Counter retried;
  final @Nullable Counter replayed;
  @Nullable Timer hookDuration;
  @Nullable Counter hookFailed;
  private @Nullable Counter hookDropped;

  /** Made in advance, so that a drop can be counted when the heap is full. */
  final Runnable countDrop = this::countDrop;

  private @Nullable Gauge hookPending;
  private final @Nullable MeterRegistry registry;
  private final String handler;

  // Filled as statuses occur, to spare the backend a dozen idle series for each handler.
  private final Map<String, Counter> failed = new ConcurrentHashMap<>();

  Meters(@Nullable MeterRegistry registry, String handler, @Nullable Lane lane) {
    this.registry = registry;
    this.handler = handler;
    invoked = counter("handrail.handler.invoked", "Calls started");
    succeeded = counter("handrail.handler.succeeded", "Calls that succeeded, replays included");
    duration = timer("handrail.handler.duration", "Time of a call, without its hook");
    retried = counter("handrail.handler.retried", "Attempts repeated after a conflict");
    replayed = counter("handrail.handler.replayed", "Calls answered from an idempotency key");
    if (lane != null) {
      hookDuration = timer("handrail.hook.duration", "Time that a hook ran");
      hookFailed = counter("handrail.hook.failed", "Hooks that threw");
      hookDropped = counter("handrail.hook.dropped", "Hooks that never ran");
      String name = "handrail.hook.pending";
      hookPending =
          make(
              r ->
                  Gauge.builder(name, lane::pending)
                      .description("Hooks waiting or running")
                      .tag("handler", handler)
                      .register(r));
    }
  }

  @Nullable Counter failed(String status) {
    String name = "handrail.handler.failed";
    return failed.computeIfAbsent(status, s -> counter(name, "Calls that failed", "status", s));
  }

  /** A gauge that stayed would go on showing this lane, and hide a later registry's. */
  void close() {
    Gauge gauge = hookPending;
    if (gauge != null) {
      make(r -> r.remove(gauge));
    }
  }

  private void countDrop() {
    if (hookDropped != null) {
      hookDropped.increment();
    }
  }

  static void count(@Nullable Counter counter) {
    if (counter != null) {
      Quietly.run(counter::increment);
    }
  }

  static void time(@Nullable Timer timer, long nanos) {
    if (timer != null) {
      Quietly.run(() -> timer.record(nanos, TimeUnit.NANOSECONDS));
    }
  }

  private @Nullable Counter counter(String name, String description, String... tags) {
    return make(
        r ->
            Counter.builder(name)
                .description(description)
                .tag("handler", handler)
                .tags(tags)
                .register(r));
  }

  private @Nullable Timer timer(String name, String description) {
    return make(
        r -> Timer.builder(name).description(description).tag("handler", handler).register(r));
  }

  private <M extends Meter> @Nullable M make(Function<MeterRegistry, @Nullable M> maker) {
    MeterRegistry target = registry;
    return target == null ? null : Quietly.get(() -> maker.apply(target));
  }
}
