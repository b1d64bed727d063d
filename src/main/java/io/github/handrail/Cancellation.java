package io.github.handrail;

import static java.util.Objects.requireNonNullElse;

import java.util.concurrent.CancellationException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lets any thread cancel the calls that were given it through {@link CallOptions#withCancellation}.
 * A call stops at its next statement or before its commit, and a running statement is cancelled.
 * Once the commit is sent, cancelling has no effect.
 */
public final class Cancellation {
  private static final Cancellation[] NONE = {};

  /** Every cancellation that fires this one, directly or not, once each. */
  private final Cancellation[] sources;

  private volatile boolean canceled;

  private Cancellation(Cancellation[] sources) {
    this.sources = sources;
  }

  /** Returns one that has not fired. */
  public static Cancellation create() {
    return new Cancellation(NONE);
  }

  /**
   * Returns a call's own cancellation, which follows the one that it was given and its caller's.
   * Firing it leaves the given one alone, since other calls may share that.
   */
  static @Nullable Cancellation forCall(
      @Nullable Cancellation given, @Nullable Cancellation callers) {
    if (given == null || given.equals(callers)) {
      return callers;
    } else if (callers == null && given.sources.length == 0) {
      return new Cancellation(new Cancellation[] {given});
    }
    return new Cancellation(
        Stream.of(given, requireNonNullElse(callers, given))
            .flatMap(one -> Stream.concat(Stream.of(one), Stream.of(one.sources)))
            .distinct()
            .toArray(Cancellation[]::new));
  }

  /** Fires, for good. Never blocks. */
  public void cancel() {
    canceled = true;
  }

  /** Tells whether it has fired. */
  public boolean isCanceled() {
    boolean fired = canceled;
    for (Cancellation source : sources) {
      fired |= source.canceled;
    }
    return fired;
  }

  /**
   * Stops the handler if it has fired.
   *
   * @throws CancellationException which the pipeline reports as {@link Status#CANCELED}
   */
  public void throwIfCanceled() {
    if (isCanceled()) {
      throw new CancellationException("The caller canceled the call");
    }
  }
}
