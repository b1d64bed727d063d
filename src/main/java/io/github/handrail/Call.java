package io.github.handrail;

import static java.util.Objects.requireNonNull;

import io.github.handrail.internal.hooks.Lane;
import io.github.handrail.internal.jdbc.GuardException;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The state of one call, from the scope check to its return. Handlers see it as their context. */
final class Call<I extends @Nullable Object, O extends @Nullable Object> extends Frame {
  private static final long NO_DEADLINE = Long.MIN_VALUE;
  private static final long PLACE_WAIT_NANOS = 100_000_000;
  private static final long PLACE_POLL_NANOS = 500_000;

  final Registration<I, O> self;
  final I input;
  final CallOptions options;
  final Settings settings;
  private final long deadline;
  private final @Nullable Cancellation cancellation;

  /** The caller's transaction, if this call is nested in one. */
  @Nullable Transaction joined;

  @Nullable IdempotencyKey key;

  /** Whether validate or authorize is running. */
  boolean checking;

  /** Whether the handler threw, even if an interceptor made a failure of it. */
  boolean threw;

  /** The {@link System#nanoTime} at which its result was recorded. */
  long endNanos;

  private boolean admitted;
  private boolean holdsPlace;
  private @Nullable UUID id;
  private @Nullable Instant committedAt;

  /** The hooks of nested calls, which wait here for this call's commit. */
  private @Nullable List<Hook<?, ?>> deferred;

  Call(
      Registration<I, O> self,
      I input,
      RequestContext request,
      CallOptions options,
      Settings settings) {
    super(self.services, request);
    this.self = self;
    this.input = input;
    this.options = options;
    this.settings = settings;
    long own =
        settings.timeout == null ? NO_DEADLINE : System.nanoTime() + settings.timeout.toNanos();
    if (parent instanceof Call<?, ?> outer) {
      boolean inherits =
          own == NO_DEADLINE || (outer.deadline != NO_DEADLINE && outer.deadline - own < 0);
      deadline = inherits ? outer.deadline : own;
      cancellation = Cancellation.either(options.cancellation, outer.cancellation);
    } else {
      deadline = own;
      cancellation = options.cancellation;
    }
  }

  /**
   * Tells whether a result stands for work done by this call, as opposed to a failure or replay.
   */
  static boolean didWork(Result<?> result) {
    return result instanceof Result.Success<?> success && !success.replayed();
  }

  /** Takes what the call needs before it borrows a connection, or refuses it. */
  void enter() throws GuardException {
    push();
    // What an admitted call or a hook starts is part of that work, and runs even during close.
    if (!isWithin(parent, services)) {
      admitted = services.admit();
      if (!admitted) {
        throw Failures.refusal(
            Status.SERVICE_UNAVAILABLE, "REGISTRY_CLOSED", "The service is shutting down.");
      }
    }
    joined = Nesting.join(this);
    key = IdempotencyKey.of(this);
    Lane lane = self.lane;
    if (lane != null && !Settings.isOn(settings.dropWhenFull)) {
      if (!lane.places.tryTake()) {
        awaitPlace(lane);
      }
      holdsPlace = true;
    }
  }

  private void awaitPlace(Lane lane) throws GuardException {
    // A nested call holds a connection, so it must not wait.
    long giveUp = System.nanoTime() + (joined == null ? PLACE_WAIT_NANOS : 0);
    do {
      checkNotStopped();
      if (System.nanoTime() - giveUp >= 0) {
        self.telemetry.warnOfBacklog();
        throw Failures.refusal(
            Status.SERVICE_UNAVAILABLE,
            "HOOKS_SATURATED",
            "Too much earlier work is still pending.");
      }
      LockSupport.parkNanos(PLACE_POLL_NANOS);
    } while (!lane.places.tryTake());
  }

  /** Applies the table, and then the handler's own wording unless the failure is another's. */
  Result.Failure<O> failureFor(Throwable thrown) {
    Result.Failure<O> passing = Failures.passing(thrown);
    if (passing != null) {
      return passing;
    }
    Result.Failure<O> failure = Failures.of(this, thrown);
    if (thrown instanceof Error) {
      return failure;
    }
    try {
      return requireNonNull(self.handler.mapFailure(failure), "mapFailure returned null");
    } catch (Throwable e) {
      self.telemetry.mapFailureFailed(e);
      return failure;
    }
  }

  /** Starts the hooks of a committed call. A nested call's hook goes to the outermost call. */
  void handOver(Result<O> result, Observation observation) {
    if (!didWork(result) || (self.lane == null && deferred == null)) {
      return;
    }
    Hook<I, O> own = self.lane == null ? null : new Hook<>(this, result, observation, holdsPlace);
    holdsPlace = false;
    if (joined != null) {
      joined.root.defer(requireNonNull(own));
      return;
    }

    if (deferred != null) {
      for (Hook<?, ?> hook : deferred) {
        hook.submit();
      }
      deferred = null;
    }
    if (own != null) {
      own.submit();
    }
  }

  private void defer(Hook<?, ?> hook) {
    if (deferred == null) {
      deferred = new ArrayList<>();
    }
    deferred.add(hook);
  }

  /** Gives back whatever {@link #enter} took and no hook has taken over. */
  void exit() {
    pop();
    if (holdsPlace) {
      requireNonNull(self.lane).places.free();
    }
    if (deferred != null) {
      undoTo(0);
    }
    if (key != null) {
      services.purge.startIfDue(services);
    }
    if (admitted) {
      services.busy.end();
    }
  }

  @Override
  public int mark() {
    List<Hook<?, ?>> hooks = root().deferred;
    return hooks == null ? 0 : hooks.size();
  }

  @Override
  public void undoTo(int mark) {
    List<Hook<?, ?>> hooks = root().deferred;
    while (hooks != null && hooks.size() > mark) {
      hooks.remove(hooks.size() - 1).abandon();
    }
  }

  Call<?, ?> root() {
    return joined == null ? this : joined.root;
  }

  void beginIfForeign() throws SQLException {
    if (session instanceof Transaction transaction) {
      transaction.beginIfForeign();
    }
  }

  boolean isBatch() {
    return self.handler instanceof Batch;
  }

  boolean isCanceled() {
    return thread.isInterrupted() || (cancellation != null && cancellation.isCanceled());
  }

  /** Returns the time until the deadline, or {@code Long.MAX_VALUE} if there is none. */
  long nanosLeft() {
    return deadline == NO_DEADLINE ? Long.MAX_VALUE : deadline - System.nanoTime();
  }

  void checkNotStopped() throws GuardException {
    if (isStopped()) {
      throw GuardException.stopped();
    }
  }

  @Override
  public boolean isStopped() {
    return isCanceled() || nanosLeft() <= 0;
  }

  @Override
  public boolean isStoppable() {
    return deadline != NO_DEADLINE || cancellation != null;
  }

  @Override
  public boolean isReadOnly() {
    return self.kind == HandlerKind.QUERY;
  }

  @Override
  public Cancellation cancellation() {
    return cancellation != null ? cancellation : Cancellation.create();
  }

  @Override
  public Optional<Duration> remaining() {
    return deadline == NO_DEADLINE
        ? Optional.empty()
        : Optional.of(Duration.ofNanos(Math.max(0, nanosLeft())));
  }

  @Override
  public synchronized UUID callId() {
    if (id == null) {
      id = UUID.randomUUID();
    }
    return id;
  }

  /** Worked out when asked for: few hooks ask, and the wall clock is slow to read. */
  synchronized Instant committedAt() {
    if (committedAt == null) {
      // A pause between the two clocks makes a reading late, so the earlier of two is kept.
      committedAt = Collections.min(List.of(endByWallClock(), endByWallClock()));
    }
    return committedAt;
  }

  private Instant endByWallClock() {
    long elapsed = System.nanoTime() - endNanos;
    return Instant.now().minusNanos(elapsed);
  }

  @Override
  public Optional<String> idempotencyKey() {
    return Optional.ofNullable(options.key);
  }
}
