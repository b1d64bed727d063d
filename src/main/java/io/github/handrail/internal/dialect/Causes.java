package io.github.handrail.internal.dialect;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Walks what lies behind a throwable. */
public final class Causes {
  private static final int LIMIT = 64;

  private Causes() {}

  /** Returns the throwable, its causes and a batch's next exceptions: outermost first, bounded. */
  public static List<Throwable> of(Throwable thrown) {
    List<Throwable> chain = new ArrayList<>();
    chain.add(thrown);
    try {
      for (int i = 0; i < chain.size() && chain.size() < LIMIT; i++) {
        add(chain, chain.get(i).getCause());
        if (chain.get(i) instanceof SQLException sql) {
          add(chain, sql.getNextException());
        }
      }
    } catch (RuntimeException brokenAccessor) {
      // What was found so far has to do: mapping a failure must not fail.
    }
    return chain;
  }

  private static void add(List<Throwable> chain, @Nullable Throwable next) {
    if (next != null && !chain.contains(next)) {
      chain.add(next);
    }
  }
}
