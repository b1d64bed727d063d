package io.github.handrail;

import java.util.List;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * Lets any thread cancel the calls that were given it through {@link CallOptions#withCancellation}.
 * A call stops at its next statement or before its commit, and a running statement is cancelled.
 * Once the commit is sent, cancelling has no effect.
 */
public final class Cancellation {
  private final List<Cancellation> sources;
  private volatile boolean canceled;

  private Cancellation(List<Cancellation> sources) {
    this.sources = sources;
  }

  /** Returns one that has not fired. */
  public static Cancellation create() {
    return new Cancellation(List.of());
  }

  /** Returns one that fires when either does. */
  static @Nullable Cancellation either(@Nullable Cancellation a, @Nullable Cancellation b) {
    if (a == null || b == null) {
      return a == null ? b : a;
    }
    return new Cancellation(List.of(a, b));
  }

  /** Fires, for good. Never blocks. */
  public void cancel() {
    canceled = true;
  }

  /** Tells whether it has fired. */
  public boolean isCanceled() {
    return canceled || (!sources.isEmpty() && sources.stream().anyMatch(Cancellation::isCanceled));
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
