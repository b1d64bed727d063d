package io.github.handrail.internal.telemetry;

import static java.util.Objects.requireNonNull;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An exception's stand-in for the log: its class, SQLSTATE and stack frames. Drivers and parsers
 * quote data in their messages, so only Handrail's own are kept.
 */
final class Scrubbed extends Exception {
  private static final int LIMIT = 32;
  private static final Pattern SQLSTATE = Pattern.compile("\\w{5}");

  private Scrubbed(Throwable original, Predicate<Throwable> safe, Set<Throwable> seen) {
    super(describe(original, safe), copy(original.getCause(), safe, seen));
    setStackTrace(original.getStackTrace());
    List<Throwable> related = new ArrayList<>(Arrays.asList(original.getSuppressed()));
    if (original instanceof SQLException sql) {
      related.add(sql.getNextException());
    }
    for (Throwable other : related) {
      Scrubbed copy = copy(other, safe, seen);
      if (copy != null) {
        addSuppressed(copy);
      }
    }
  }

  static Throwable of(Throwable original, Predicate<Throwable> safe) {
    return requireNonNull(copy(original, safe, Collections.newSetFromMap(new IdentityHashMap<>())));
  }

  private static @Nullable Scrubbed copy(
      @Nullable Throwable original, Predicate<Throwable> safe, Set<Throwable> seen) {
    boolean wanted = original != null && seen.size() < LIMIT && seen.add(original);
    return wanted ? new Scrubbed(requireNonNull(original), safe, seen) : null;
  }

  private static String describe(Throwable e, Predicate<Throwable> safe) {
    String name = e.getClass().getName();
    if (safe.test(e)) {
      return name + ": " + e.getMessage();
    } else if (e instanceof SQLException sql) {
      String state = sql.getSQLState();
      String shown = state != null && SQLSTATE.matcher(state).matches() ? state : "none";
      return name + " [SQLSTATE " + shown + ", vendor code " + sql.getErrorCode() + "]";
    }
    return name;
  }

  @Override
  public synchronized Throwable fillInStackTrace() {
    return this; // The original's frames replace its own.
  }
}
