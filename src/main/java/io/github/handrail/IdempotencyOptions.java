package io.github.handrail;

import io.github.handrail.internal.value.Checks;
import java.time.Duration;

/** Immutable options for the idempotency keys of a registry. */
public final class IdempotencyOptions {
  private static final IdempotencyOptions DEFAULTS =
      new IdempotencyOptions(Duration.ofHours(24), Duration.ofSeconds(5), false);

  final Duration retention;
  final Duration duplicateWait;
  final boolean createTable;

  private IdempotencyOptions(Duration retention, Duration duplicateWait, boolean createTable) {
    this.retention = retention;
    this.duplicateWait = duplicateWait;
    this.createTable = createTable;
  }

  /** Returns the defaults, which expect the table to exist. */
  public static IdempotencyOptions defaults() {
    return DEFAULTS;
  }

  /**
   * Keeps each key for at least this long, by the database's clock. The default is 24 hours. A
   * retry that comes after its key was purged runs again.
   */
  public IdempotencyOptions withRetention(Duration retention) {
    return new IdempotencyOptions(
        Checks.positive(retention, "retention"), duplicateWait, createTable);
  }

  /**
   * Sets how long a duplicate waits for the first call before it fails with {@code
   * IDEMPOTENCY_IN_FLIGHT}. The default is 5 seconds. In each JVM, a key's waiting duplicates hold
   * one connection between them.
   */
  public IdempotencyOptions withDuplicateWait(Duration wait) {
    return new IdempotencyOptions(retention, Checks.positive(wait, "wait"), createTable);
  }

  /**
   * Creates the table, if it is missing, when the registry is built; with {@link
   * Registry.Builder#dataSourceFor}, before the first keyed call to each database. Off by default.
   */
  public IdempotencyOptions withCreateTable(boolean createTable) {
    return new IdempotencyOptions(retention, duplicateWait, createTable);
  }
}
