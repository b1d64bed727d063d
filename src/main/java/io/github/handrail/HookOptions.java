package io.github.handrail;

import io.github.handrail.internal.value.Checks;

/** Immutable bounds on one handler's {@code afterCommit} hooks. */
public final class HookOptions {
  private static final HookOptions DEFAULTS = new HookOptions(Settings.NONE);

  final Settings settings;

  private HookOptions(Settings settings) {
    this.settings = settings;
  }

  /** Returns options that set nothing. */
  public static HookOptions defaults() {
    return DEFAULTS;
  }

  /**
   * Sets how many transactions may have hooks waiting to start, counting those that are still open.
   * One takes a single place, however many hooks it holds, and a replay takes none. The default is
   * 10,000. Each hook keeps its input and output in memory. When no place is free, a call waits up
   * to 100 ms and then fails with {@code HOOKS_SATURATED}, having written nothing.
   */
  public HookOptions withCapacity(int capacity) {
    return new HookOptions(
        settings.with(s -> s.hookCapacity = Checks.atLeast(1, capacity, "capacity")));
  }

  /** Sets how many hooks may run at once. The default is 8. */
  public HookOptions withConcurrency(int concurrency) {
    return new HookOptions(
        settings.with(s -> s.hookConcurrency = Checks.atLeast(1, concurrency, "concurrency")));
  }

  /**
   * Lets a call commit even when no place is free, dropping and counting its hook. Off by default.
   * It suits a sweep: the hooks that fill the lane have not started, so they will see this commit.
   * Each hook then needs a place of its own.
   */
  public HookOptions withDropWhenFull(boolean drop) {
    return new HookOptions(settings.with(s -> s.dropWhenFull = drop));
  }
}
