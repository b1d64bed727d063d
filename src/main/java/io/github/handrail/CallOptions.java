package io.github.handrail;

import static java.util.Objects.requireNonNull;

import io.github.handrail.internal.value.Checks;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Immutable options for one call. They win over the handler's, but cannot remove its scopes. */
public final class CallOptions {
  private static final CallOptions DEFAULTS = new CallOptions(Settings.NONE, null, null);

  final Settings settings;
  final @Nullable String key;
  final @Nullable Cancellation cancellation;

  private CallOptions(
      Settings settings, @Nullable String key, @Nullable Cancellation cancellation) {
    this.settings = settings;
    this.key = key;
    this.cancellation = cancellation;
  }

  /** Returns options that set nothing. */
  public static CallOptions defaults() {
    return DEFAULTS;
  }

  /**
   * Makes a retry safe: a repeat with the same key and input returns the first success without
   * running {@code execute}. A query ignores it. The key needs a user id and {@link
   * Registry.Builder#idempotency}. A blank key, or one over 255 characters, fails the call with
   * {@link Status#VALIDATION_FAILED}.
   *
   * @param key the client's key, or null for none
   */
  public CallOptions withIdempotencyKey(@Nullable String key) {
    return new CallOptions(settings, key, cancellation);
  }

  /** Lets another thread stop this call and the calls nested in it. */
  public CallOptions withCancellation(Cancellation cancellation) {
    return new CallOptions(settings, key, requireNonNull(cancellation, "cancellation"));
  }

  /** Adds a scope requirement to the handler's. */
  public CallOptions withScopes(ScopeRequirement scopes) {
    return with(s -> s.scopes = requireNonNull(scopes, "scopes"));
  }

  /**
   * Overrides {@link HandlerOptions#withTimeout}. Zero or less, as from a deadline that has already
   * passed, fails the call before it starts. A nested call never outlives its caller's timeout.
   */
  public CallOptions withTimeout(Duration timeout) {
    Duration left = timeout.isNegative() ? Duration.ZERO : Checks.notNegative(timeout, "timeout");
    return with(s -> s.timeout = left);
  }

  /** Overrides {@link HandlerOptions#withSlowThreshold}. */
  public CallOptions withSlowThreshold(Duration threshold) {
    return with(s -> s.slowThreshold = Checks.notNegative(threshold, "threshold"));
  }

  /** Overrides {@link HandlerOptions#withCriticalThreshold}. */
  public CallOptions withCriticalThreshold(Duration threshold) {
    return with(s -> s.criticalThreshold = Checks.notNegative(threshold, "threshold"));
  }

  /** Overrides {@link HandlerOptions#withLogInput}. */
  public CallOptions withLogInput(boolean logInput) {
    return with(s -> s.logInput = logInput);
  }

  /** Returns these options, with the given ones wherever they set nothing. */
  CallOptions over(Settings base) {
    return new CallOptions(settings.over(base), key, cancellation);
  }

  /** For a nested call whose failure is its caller's too. */
  CallOptions failingWithCaller() {
    return with(s -> s.failsWithCaller = true);
  }

  CallOptions withJsonBody(byte[] body) {
    return with(s -> s.jsonBody = body);
  }

  private CallOptions with(Consumer<Settings> change) {
    return new CallOptions(settings.with(change), key, cancellation);
  }
}
