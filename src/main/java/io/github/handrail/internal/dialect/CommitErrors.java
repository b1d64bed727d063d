package io.github.handrail.internal.dialect;

import java.sql.SQLException;
import java.util.function.Predicate;

/** Reads what a commit threw. Whatever is not certainly a refusal leaves the outcome unknown. */
final class CommitErrors {
  private CommitErrors() {}

  /** Tells whether the cause chain holds a refusal, and nothing that casts doubt on it. */
  static boolean showRefusal(Throwable thrown, Predicate<SQLException> isRefusal) {
    boolean refused = false;
    for (Throwable cause : Causes.of(thrown)) {
      if (cause instanceof SQLException e) {
        // The connection was lost, or the server itself does not know.
        if (Sql.state(e).matches("08...|40003")) {
          return false;
        }
        refused |= isRefusal.test(e);
      }
    }
    return refused;
  }

  /** Knows the errors that only a server's refusal can cause, on any database. */
  static boolean isRefusalAnywhere(SQLException e) {
    SqlFault fault = SqlFault.in(e);
    if (fault == SqlFault.TIMEOUT || fault == SqlFault.UNAVAILABLE) {
      return false;
    }
    // A constraint, a trigger, a rollback, or a routine's own signal.
    return fault != null || Sql.state(e).matches("(23|27|40|45)...");
  }
}
