package io.github.handrail;

import io.github.handrail.internal.jdbc.GuardException;
import io.github.handrail.internal.jdbc.Supervisor;
import io.github.handrail.internal.value.LazyId;
import java.sql.Connection;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** What was asked of a handler in one call. It never changes, so any thread may read it. */
final class Call<I extends @Nullable Object, O extends @Nullable Object> implements Supervisor {
  private static final long NO_DEADLINE = Long.MIN_VALUE;

  final Registration<I, O> self;
  final I input;
  final RequestContext request;
  final Settings settings;
  final @Nullable String key;
  final @Nullable Cancellation cancellation;
  final LazyId id;
  final String traceId;
  final Thread thread = Thread.currentThread();
  private final long deadline;

  /** Starts the clock. A call never outlives the timeout or cancellation of its parent. */
  Call(
      Registration<I, O> self,
      I input,
      RequestContext request,
      CallOptions options,
      Settings settings,
      LazyId id,
      String traceId,
      @Nullable Frame parent) {
    Call<?, ?> caller = parent == null ? null : parent.call;
    this.self = self;
    this.input = input;
    this.request = request;
    this.settings = settings;
    this.key = options.key;
    this.id = id;
    this.traceId = traceId;
    long own = settings.timeout == null ? Long.MAX_VALUE : settings.timeout.toNanos();
    long left = caller == null ? own : Math.min(own, caller.nanosLeft());
    deadline = left == Long.MAX_VALUE ? NO_DEADLINE : System.nanoTime() + left;
    cancellation =
        Cancellation.forCall(options.cancellation, caller == null ? null : caller.cancellation);
  }

  boolean isCanceled() {
    return thread.isInterrupted() || (cancellation != null && cancellation.isCanceled());
  }

  void checkNotStopped() throws GuardException {
    if (isStopped()) {
      throw GuardException.stopped();
    }
  }

  /** Returns the failure that a throw would become in this call. */
  Result.Failure<O> failureFor(Throwable thrown) {
    return self.handler.failureFor(this, thrown);
  }

  Optional<Duration> remaining() {
    return deadline == NO_DEADLINE
        ? Optional.empty()
        : Optional.of(Duration.ofNanos(Math.max(0, nanosLeft())));
  }

  /** Says what the call asks of another transaction owner. */
  Transactions.Definition definition(@Nullable Connection held) {
    return new Transactions.Definition(
        self.name,
        isReadOnly(),
        settings.isolation == null ? OptionalInt.empty() : OptionalInt.of(settings.isolation),
        remaining(),
        Optional.ofNullable(held));
  }

  @Override
  public long nanosLeft() {
    return deadline == NO_DEADLINE ? Long.MAX_VALUE : deadline - System.nanoTime();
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
}
