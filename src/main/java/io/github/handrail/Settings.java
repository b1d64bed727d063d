package io.github.handrail;

import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The values behind {@link HandlerOptions}, {@link HookOptions} and {@link CallOptions}, where null
 * means not set. An instance changes only before it is stored in a final field.
 */
final class Settings {
  static final Settings NONE = new Settings();
  static final Settings BUILT_IN = builtIn();

  @Nullable HandlerKind kind;
  @Nullable ScopeRequirement scopes;
  @Nullable Duration timeout;
  @Nullable Duration slowThreshold;
  @Nullable Duration criticalThreshold;
  @Nullable Boolean logInput;
  @Nullable Integer isolation;
  @Nullable Integer conflictRetries;
  @Nullable Boolean jsonDispatch;
  @Nullable Boolean keyRequired;
  @Nullable Boolean ownTransactionRequired;
  @Nullable Integer hookCapacity;
  @Nullable Integer hookConcurrency;
  @Nullable Boolean dropWhenFull;
  @Nullable Duration resumeAfter;

  /** The body of a keyed JSON call, which is its fingerprint. */
  byte @Nullable [] jsonBody;

  /** Whether the caller fails if this nested call does, which makes a savepoint needless. */
  @Nullable Boolean failsWithCaller;

  private static Settings builtIn() {
    var settings = new Settings();
    settings.kind = HandlerKind.MUTATION;
    settings.slowThreshold = Duration.ofMillis(100);
    settings.criticalThreshold = Duration.ofMillis(500);
    settings.conflictRetries = 0;
    settings.hookCapacity = 10_000;
    settings.hookConcurrency = 8;
    return settings;
  }

  /** Returns a copy with a change laid over it, as {@link #over} would. */
  Settings with(Consumer<Settings> change) {
    var changed = new Settings();
    change.accept(changed);
    return changed.over(this);
  }

  /** Merges field by field, this one winning; but scope requirements add up. */
  Settings over(Settings base) {
    if (this == NONE) {
      return base;
    }
    var merged = new Settings();
    merged.scopes = ScopeRequirement.both(scopes, base.scopes);
    merged.kind = first(kind, base.kind);
    merged.timeout = first(timeout, base.timeout);
    merged.slowThreshold = first(slowThreshold, base.slowThreshold);
    merged.criticalThreshold = first(criticalThreshold, base.criticalThreshold);
    merged.logInput = first(logInput, base.logInput);
    merged.isolation = first(isolation, base.isolation);
    merged.conflictRetries = first(conflictRetries, base.conflictRetries);
    merged.jsonDispatch = first(jsonDispatch, base.jsonDispatch);
    merged.keyRequired = first(keyRequired, base.keyRequired);
    merged.ownTransactionRequired = first(ownTransactionRequired, base.ownTransactionRequired);
    merged.hookCapacity = first(hookCapacity, base.hookCapacity);
    merged.hookConcurrency = first(hookConcurrency, base.hookConcurrency);
    merged.dropWhenFull = first(dropWhenFull, base.dropWhenFull);
    merged.failsWithCaller = first(failsWithCaller, base.failsWithCaller);
    merged.resumeAfter = first(resumeAfter, base.resumeAfter);
    merged.jsonBody = first(jsonBody, base.jsonBody);
    return merged;
  }

  private static <T> @Nullable T first(@Nullable T preferred, @Nullable T other) {
    return preferred != null ? preferred : other;
  }

  boolean allows(RequestContext request) {
    return scopes == null || scopes.isMetBy(request.scopes());
  }

  boolean needsKey() {
    return isOn(keyRequired) && kind != HandlerKind.QUERY;
  }

  boolean needsOwnTransaction() {
    return isOn(ownTransactionRequired) && kind == HandlerKind.MUTATION;
  }

  static boolean isOn(@Nullable Boolean flag) {
    return flag != null && flag;
  }
}
