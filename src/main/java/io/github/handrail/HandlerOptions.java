package io.github.handrail;

import static java.util.Objects.requireNonNull;

import io.github.handrail.internal.value.Checks;
import java.sql.Connection;
import java.time.Duration;
import java.util.function.Consumer;

/**
 * Immutable options for one handler, or defaults for a registry. Each is taken from the first place
 * that sets it: the call, the handler, the registry, the built-in default.
 */
public final class HandlerOptions {
  private static final HandlerOptions DEFAULTS = new HandlerOptions(Settings.NONE);

  final Settings settings;

  private HandlerOptions(Settings settings) {
    this.settings = settings;
  }

  /** Returns options that set nothing. A handler that has no kind is a mutation. */
  public static HandlerOptions defaults() {
    return DEFAULTS;
  }

  /** Returns options for a {@linkplain HandlerKind#MUTATION mutation}. */
  public static HandlerOptions mutation() {
    return DEFAULTS.with(s -> s.kind = HandlerKind.MUTATION);
  }

  /** Returns options for a {@linkplain HandlerKind#QUERY query}. */
  public static HandlerOptions query() {
    return DEFAULTS.with(s -> s.kind = HandlerKind.QUERY);
  }

  /** Returns options for a {@linkplain HandlerKind#NON_TRANSACTIONAL non-transactional} handler. */
  public static HandlerOptions nonTransactional() {
    return DEFAULTS.with(s -> s.kind = HandlerKind.NON_TRANSACTIONAL);
  }

  /** Adds a scope requirement to any already set. By default there is no check. */
  public HandlerOptions withScopes(ScopeRequirement scopes) {
    return with(s -> s.scopes = requireNonNull(scopes, "scopes"));
  }

  /**
   * Limits the call's time. By default there is no limit. A wait for the pool ends, a running
   * statement is cancelled, and a connection that is still silent a second later is aborted. The
   * handler's own code is never interrupted: pass {@link HandlerContext#remaining()} to anything
   * else that blocks.
   */
  public HandlerOptions withTimeout(Duration timeout) {
    return with(s -> s.timeout = Checks.positive(timeout, "timeout"));
  }

  /** Logs a warning for a call that takes longer. The default is 100 ms. */
  public HandlerOptions withSlowThreshold(Duration threshold) {
    return with(s -> s.slowThreshold = Checks.notNegative(threshold, "threshold"));
  }

  /** Logs an error for a call that takes longer. The default is 500 ms. */
  public HandlerOptions withCriticalThreshold(Duration threshold) {
    return with(s -> s.criticalThreshold = Checks.notNegative(threshold, "threshold"));
  }

  /** Logs each input at debug level, with {@link RedactData} applied. Off by default. */
  public HandlerOptions withLogInput(boolean logInput) {
    return with(s -> s.logInput = logInput);
  }

  /**
   * Sets the isolation level. By default the connection keeps its own. A nested call is refused if
   * the transaction that it would join has a weaker one.
   *
   * @param level a {@code TRANSACTION_} constant of {@link Connection}, other than {@code NONE}
   */
  public HandlerOptions withIsolation(int level) {
    if (level != Connection.TRANSACTION_READ_UNCOMMITTED
        && level != Connection.TRANSACTION_READ_COMMITTED
        && level != Connection.TRANSACTION_REPEATABLE_READ
        && level != Connection.TRANSACTION_SERIALIZABLE) {
      throw new IllegalArgumentException(
          level + " is no isolation level: pass one such as Connection.TRANSACTION_SERIALIZABLE");
    }
    return with(s -> s.isolation = level);
  }

  /**
   * Reruns an outermost call up to this many times after a deadlock or serialization failure. The
   * default is 0. Use it only if {@code execute} has no effects outside the transaction.
   */
  public HandlerOptions withConflictRetries(int retries) {
    return with(s -> s.conflictRetries = Checks.atLeast(0, retries, "retries"));
  }

  /** Sets the bounds on this handler's hooks, again field by field. */
  public HandlerOptions withHooks(HookOptions hooks) {
    return new HandlerOptions(hooks.settings.over(settings));
  }

  /** Lets {@link Registry#dispatchJson} reach this handler by name. Off by default. */
  public HandlerOptions withJsonDispatch(boolean jsonDispatch) {
    return with(s -> s.jsonDispatch = jsonDispatch);
  }

  /**
   * Refuses a call that has no idempotency key. Off by default. A nested call is covered by the
   * outermost call's key, and a query never needs one.
   */
  public HandlerOptions withIdempotencyKeyRequired(boolean required) {
    return with(s -> s.keyRequired = required);
  }

  /**
   * Refuses a mutation inside a transaction that Handrail did not begin, such as a {@code
   * Transactional} method's. Off by default: the mutation joins it, and its success is {@linkplain
   * Result.Success#provisional() provisional}.
   */
  public HandlerOptions withOwnTransactionRequired(boolean required) {
    return with(s -> s.ownTransactionRequired = required);
  }

  /**
   * Lets a retry with the same idempotency key run a non-transactional handler again: at once after
   * a failure, and after a crash once the lease has passed. Off by default, since it is safe only
   * if every effect of {@code execute} is a {@linkplain HandlerContext#step step} or carries the
   * {@linkplain HandlerContext#operationId operation id}.
   *
   * @param lease longer than one run takes; it is rounded up to whole seconds
   */
  public HandlerOptions withResume(Duration lease) {
    return with(s -> s.resumeAfter = Checks.positive(lease, "lease"));
  }

  private HandlerOptions with(Consumer<Settings> change) {
    return new HandlerOptions(settings.with(change));
  }
}
