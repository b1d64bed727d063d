package io.github.handrail;

import static java.util.Objects.requireNonNull;

import io.github.handrail.internal.hooks.Lane;
import io.github.handrail.internal.hooks.WaitingHooks;
import io.github.handrail.internal.jdbc.GuardException;
import io.github.handrail.internal.keys.Key;
import io.github.handrail.internal.telemetry.Observation;
import io.github.handrail.internal.telemetry.Telemetry;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Decides the fate of one call's work. This class admits the call and reserves a place for its
 * hook; each form encloses the work in its own way.
 */
abstract sealed class Boundary<I extends @Nullable Object, O extends @Nullable Object>
    permits Outermost, Nested, Joined, Command {
  private static final long PLACE_WAIT_NANOS = 100_000_000;
  private static final long PLACE_POLL_NANOS = 500_000;

  final Call<I, O> call;
  final Frame frame;
  private @Nullable Key key;
  private @Nullable Runnable turn;
  private boolean admitted;

  /** Whether the call has a place in its lane that no transaction has taken over yet. */
  private boolean holdsPlace;

  /** Whether a keyed call got as far as its handler while the lane was full. */
  private boolean lackedPlace;

  /**
   * The hooks and places of the latest attempt that ran the handler; null in a caller's
   * transaction.
   */
  private @Nullable WaitingHooks attempted;

  Boundary(Call<I, O> call, Frame frame) {
    this.call = call;
    this.frame = frame;
  }

  static <I extends @Nullable Object, O extends @Nullable Object> Boundary<I, O> of(
      Call<I, O> call, Frame frame) {
    frame.chooseDatabase();
    Transaction enclosing = Nesting.enclosingTransaction(frame);
    if (enclosing != null) {
      return new Nested<>(call, frame, enclosing);
    }
    if (call.self.kind == HandlerKind.NON_TRANSACTIONAL) {
      return new Command<>(call, frame);
    }
    Transactions owner = frame.services().transactions;
    Transactions.Joining foreign =
        owner == null || call.settings.needsOwnTransaction()
            ? null
            : owner.join(call.definition(null)).orElse(null);
    return foreign == null ? new Outermost<>(call, frame) : new Joined<>(call, frame, foreign);
  }

  /** Runs the work, and keeps or undoes what it did. */
  abstract Result<O> enclose(Callable<Result<O>> work, @Nullable Key key) throws Throwable;

  /** Returns the hooks that wait for the commit which the work belongs to, once it has run. */
  abstract @Nullable WaitingHooks waitingHooks();

  /** Returns the transaction that the call runs in, if that is its caller's. */
  @Nullable Transaction callersTransaction() {
    return null;
  }

  /** Tells whether it is the call's caller who commits. */
  boolean isProvisional() {
    return false;
  }

  /** Keeps the caller from committing a provisional success. */
  void doom(Throwable cause) {}

  /** Refuses the call before it borrows a connection, or else runs it. */
  final Result<O> run(Callable<Result<O>> work) throws Throwable {
    // What an admitted call or a hook starts is part of that work, and runs even during close.
    if (!Frame.isWithin(frame.parent, frame.services())
        && !frame.services().afterCall.isRunningForAdmittedCall()) {
      admitted = frame.services().admission.enter();
      if (!admitted) {
        throw Failures.refusal(
            Status.SERVICE_UNAVAILABLE, "REGISTRY_CLOSED", "The service is shutting down.");
      }
    }
    Transaction callers = callersTransaction();
    frame.checkDatabase();
    Nesting.check(frame, callers);
    key = Keys.of(call, frame, callers == null ? call : callers.root.call);
    if (key == null) {
      return reserveAndEnclose(work);
    }
    frame.operationId = key.operationId();
    frame.services().prepareKeyTable(frame.database(), frame::borrow);
    turn = frame.services().turns.await(frame.database(), key, call);
    if (turn == null) {
      throw Keyed.inFlight(call);
    }
    try {
      return reserveAndEnclose(work);
    } finally {
      endTurn();
    }
  }

  /** Lets the next call with the same key go to the database. */
  final void endTurn() {
    if (turn != null) {
      turn.run();
    }
  }

  /** Has the last word on the result, after {@code mapFailure}. */
  Result<O> judge(Result<O> result) {
    return result;
  }

  private Result<O> reserveAndEnclose(Callable<Result<O>> work) throws Throwable {
    Lane lane = Settings.isOn(call.settings.dropWhenFull) ? null : call.self.lane;
    Callable<Result<O>> attempt = () -> attempt(work, lane);
    if (lane == null || isProvisional()) {
      return enclose(attempt, key);
    }
    holdsPlace = lane.places.tryTake();
    if (!holdsPlace && key != null) {
      // A replay needs no place, and only the key's row can tell whether this is one.
      try {
        return enclose(attempt, key);
      } catch (FailureException e) {
        if (!lackedPlace) {
          throw e;
        }
      }
    }
    holdsPlace = holdsPlace || awaitPlace(lane);
    return enclose(attempt, key);
  }

  /** Runs the handler, provided that the transaction has a place in {@code lane}. */
  private Result<O> attempt(Callable<Result<O>> work, @Nullable Lane lane) throws Exception {
    WaitingHooks hooks = waitingHooks();
    if (hooks != null && !isProvisional()) {
      if (attempted != null) {
        hooks.takePlacesOf(attempted);
      }
      attempted = hooks;
    }
    if (holdsPlace) {
      holdsPlace = false;
      requireNonNull(hooks).keep(requireNonNull(lane));
    } else if (lane != null && !requireNonNull(hooks).reserve(lane) && !frame.isReplay()) {
      lackedPlace = true;
      throw saturated(); // It holds a connection, so it must not wait.
    }
    // The final result is made before the commit, since there may be no memory for it afterwards.
    return settled(work.call());
  }

  /** Gives a success its trace id, and says whether it is provisional. */
  final Result<O> settled(Result<O> result) {
    return result instanceof Result.Success<O> success
        ? success.settled(
            success.traceId().isEmpty() ? call.traceId : success.traceId(), isProvisional())
        : result;
  }

  private boolean awaitPlace(Lane lane) throws GuardException {
    long giveUp = System.nanoTime() + PLACE_WAIT_NANOS;
    do {
      call.checkNotStopped();
      if (System.nanoTime() - giveUp >= 0) {
        throw saturated();
      }
      LockSupport.parkNanos(PLACE_POLL_NANOS);
    } while (!lane.places.tryTake());
    return true;
  }

  private FailureException saturated() {
    call.self.telemetry.warnOfBacklog();
    return Failures.refusal(
        Status.SERVICE_UNAVAILABLE, "HOOKS_SATURATED", "Too much earlier work is still pending.");
  }

  /** Passes the call's hook on, if the call did its work. After a commit it never throws. */
  final void handOver(Result<O> result, Observation observation) {
    WaitingHooks hooks = waitingHooks();
    if (hooks == null || !didWork(result)) {
      return;
    }
    boolean committed = !isProvisional();
    try {
      if (call.self.lane != null) {
        hooks.add(new Hook<>(call, frame, result, observation));
      }
    } catch (Throwable e) {
      if (!committed) {
        // The call's work stands, so its transaction must not commit without the hook.
        doom(e);
        throw e;
      }
      call.self.telemetry.hookDropped(call.traceId, Telemetry.Drop.NOT_STARTED);
    }
    try {
      if (committed) {
        hooks.submit();
      }
    } catch (Throwable e) {
      call.self.telemetry.failedAfterResult(e);
    }
  }

  /**
   * Gives back whatever {@link #run} took and no hook has taken over, and shows the result to
   * {@link Interceptor#afterCall}. Never throws.
   *
   * @param result null if the handler threw an {@code Error}
   */
  final void close(@Nullable Result<O> result) {
    Services services = frame.services();
    try {
      if (holdsPlace) {
        requireNonNull(call.self.lane).places.free();
      }
      if (attempted != null) {
        attempted.dropAfter(0);
        attempted.releasePlaces();
      }
      if (key != null) {
        services.purge.startIfDue(frame.database());
      }
      if (result != null) {
        services.afterCall.show(call.self.name, call.input, call.request, result, admitted);
      }
    } catch (Throwable e) {
      call.self.telemetry.failedAfterResult(e);
    } finally {
      if (admitted) {
        services.admission.leave();
      }
    }
  }

  /** Tells whether a result stands for work done by this call, not a failure or a replay. */
  static boolean didWork(Result<?> result) {
    return result instanceof Result.Success<?> success && !success.replayed();
  }
}
