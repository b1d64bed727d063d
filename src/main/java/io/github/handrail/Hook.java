package io.github.handrail;

import static java.util.Objects.requireNonNull;

import io.github.handrail.internal.hooks.Task;
import io.github.handrail.internal.jdbc.Database;
import io.github.handrail.internal.jdbc.Supervisor;
import io.github.handrail.internal.telemetry.Observation;
import io.github.handrail.internal.telemetry.Telemetry.Drop;
import io.github.handrail.internal.tx.AutoCommit;
import io.github.handrail.internal.value.LazyId;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One operation's {@code afterCommit}, from its success until it has run. It is also the receipt.
 * It copies what it needs, so that it keeps no call in memory.
 */
final class Hook<I extends @Nullable Object, O extends @Nullable Object> extends Task
    implements Receipt<I, O> {
  private final Registration<I, O> self;

  private final I input;
  private final O output;
  private final RequestContext request;
  private final @Nullable String key;
  private final Database database;
  private final @Nullable UUID operationId;
  private final LazyId callId;
  private final String traceId;
  private final Observation.Carried carried;
  private final boolean stemsFromAfterCall;
  private @Nullable Runnable decorated;

  /** The lane's thread, until the handler's code starts on it. */
  private @Nullable Thread runner;

  /** Call it on the caller's thread, whose context it captures. */
  Hook(Call<I, O> call, Frame frame, Result<O> success, Observation observation) {
    super(requireNonNull(call.self.lane), observation.endNanos());
    this.self = call.self;
    this.database = frame.database();
    this.operationId = frame.operationId;

    this.input = call.input;
    this.output = success.orElseThrow();
    this.request = call.request;
    this.key = call.key;
    this.callId = call.id;
    this.traceId = success.traceId();
    this.carried = observation.carry();
    this.stemsFromAfterCall = self.services.afterCall.isRunning();
    this.decorated = decorate();
  }

  /** Returns null if a decorator fails: without its context, the hook could act as anyone. */
  private @Nullable Runnable decorate() {
    List<UnaryOperator<Runnable>> decorators = self.services.hookDecorators;
    Runnable work = this::runDecorated;
    try {
      for (int i = decorators.size() - 1; i >= 0; i--) {
        work = decorators.get(i).apply(work);
        if (work == null) {
          throw new MisuseException("A hook decorator returned null. Return a Runnable instead.");
        }
      }
      return work;
    } catch (Throwable e) {
      self.telemetry.hookFailedOutside(traceId, e);
      return null;
    }
  }

  @Override
  protected void drop() {
    self.telemetry.hookDropped(traceId, self.services.lanes.isStopped() ? Drop.CLOSED : Drop.FULL);
  }

  @Override
  protected void run() {
    runner = Thread.currentThread();
    try {
      if (decorated != null) {
        decorated.run();
      }
    } catch (Throwable e) {
      self.telemetry.hookFailedOutside(traceId, e);
    }
    if (runner != null) {
      self.telemetry.hookDropped(traceId, Drop.NOT_STARTED);
    }
    // The application may keep the receipt, which must not keep what a decorator captured.
    runner = null;
    decorated = null;
  }

  private void runDecorated() {
    if (!Thread.currentThread().equals(runner)) {
      throw new MisuseException(
          "A hook decorator must return a Runnable that runs the hook once, on its own thread.");
    } else if (stemsFromAfterCall) {
      self.services.afterCall.runUnseen(this::runInFrame);
    } else {
      runInFrame();
    }
  }

  private void runInFrame() {
    // It has the call's request, id and key, but no deadline or cancellation.
    CallOptions options = CallOptions.defaults().withIdempotencyKey(key);
    var call = new Call<>(self, input, request, options, Settings.NONE, callId, traceId, null);
    Frame frame = Frame.enter(call, Frame.current());
    try {
      self.telemetry.observeHook(carried, request.caller, traceId, () -> start(frame));
    } finally {
      frame.exit();
    }
  }

  private @Nullable Void start(Frame frame) throws Exception {
    runner = null;
    frame.useDatabase(database);
    frame.operationId = operationId;
    AutoCommit session = frame.useAutoCommit(Supervisor.NONE);
    try (session) {
      return runFrom(0, frame);
    } finally {
      frame.session = null;
    }
  }

  private @Nullable Void runFrom(int index, Frame frame) throws Exception {
    if (index < self.interceptors.size()) {
      self.interceptors.get(index).aroundHook(this, frame, () -> runFrom(index + 1, frame));
    } else {
      self.handler.afterCommit(this, frame);
    }
    return null;
  }

  @Override
  public UUID callId() {
    return callId.get();
  }

  @Override
  public String handler() {
    return self.name;
  }

  @Override
  public I input() {
    return input;
  }

  @Override
  public O output() {
    return output;
  }

  @Override
  public Instant committedAt() {
    committedAt = committedAt != null ? committedAt : Instant.now();
    return committedAt;
  }

  @Override
  public String traceId() {
    return traceId;
  }

  @Override
  public String toString() {
    return "Receipt[" + handler() + ", callId=" + callId() + ", traceId=" + traceId + "]";
  }
}
