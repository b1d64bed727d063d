package io.github.handrail;

import static java.util.Objects.requireNonNull;

import io.github.handrail.internal.hooks.Lane;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One operation's {@code afterCommit}, from its success until it has run. It is its own receipt.
 */
final class Hook<I extends @Nullable Object, O extends @Nullable Object>
    implements Receipt<I, O>, Lane.Task {
  private final Call<I, O> call;
  private final Lane lane;
  private final O output;
  private final String traceId;
  private final Telemetry.Carried carried;
  private final boolean hasPlace;

  Hook(Call<I, O> call, Result<O> success, Observation observation, boolean hasPlace) {
    this.call = call;
    this.lane = requireNonNull(call.self.lane);
    this.output = success.orElseThrow();
    this.traceId = success.traceId();
    this.carried = Telemetry.carry(observation);
    this.hasPlace = hasPlace;
  }

  void submit() {
    if (!hasPlace && !lane.places.tryTake()) {
      drop();
      return;
    }
    lane.submit(this);
    if (hasPlace && lane.places.areScarce()) {
      call.self.telemetry.warnOfBacklog();
    }
  }

  /** Its work was rolled back. */
  void abandon() {
    if (hasPlace) {
      lane.places.free();
    }
  }

  @Override
  public long readyNanos() {
    return call.root().endNanos;
  }

  @Override
  public void drop() {
    call.self.telemetry.hookDropped(traceId, call.services.lanes.isStopped());
  }

  @Override
  public void run() {
    call.self.telemetry.observeHook(carried, call.request, traceId, this::runInFrame);
  }

  private void runInFrame() throws Exception {
    var context = new Context();
    var session = new AutoCommit(context);
    context.session = session;
    context.push();
    try {
      runFrom(0, context);
    } finally {
      context.pop();
      context.session = null;
      session.close();
    }
  }

  private void runFrom(int index, Context context) throws Exception {
    List<Interceptor> interceptors = call.services.interceptors;
    if (index < interceptors.size()) {
      interceptors.get(index).aroundHook(this, context, () -> runFrom(index + 1, context));
    } else {
      call.self.handler.afterCommit(this, context);
    }
  }

  @Override
  public UUID callId() {
    return call.callId();
  }

  @Override
  public String handler() {
    return call.self.name;
  }

  @Override
  public I input() {
    return call.input;
  }

  @Override
  public O output() {
    return output;
  }

  @Override
  public Instant committedAt() {
    return call.root().committedAt();
  }

  @Override
  public String traceId() {
    return traceId;
  }

  @Override
  public String toString() {
    return "Receipt[" + handler() + ", callId=" + callId() + ", traceId=" + traceId + "]";
  }

  /** The call's request and env, without its deadline or cancellation. */
  private final class Context extends Frame {
    Context() {
      super(call.services, call.request);
      traceId = Hook.this.traceId;
    }

    @Override
    public Cancellation cancellation() {
      return Cancellation.create();
    }

    @Override
    public Optional<Duration> remaining() {
      return Optional.empty();
    }

    @Override
    public UUID callId() {
      return call.callId();
    }

    @Override
    public Optional<String> idempotencyKey() {
      return call.idempotencyKey();
    }
  }
}
