package io.github.handrail.internal.jdbc;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Handrail's own SQL error. Its message holds no user data, so it is always logged. */
public final class GuardException extends SQLException {
  private static final String INVALID_STATE = "25000";

  private final boolean misuse;

  private GuardException(String message, String state, @Nullable Throwable cause, boolean misuse) {
    super(message, state, cause);
    this.misuse = misuse;
  }

  /** The handler tried something that the guard forbids. */
  public static GuardException misuse(String message) {
    return new GuardException(message, INVALID_STATE, null, true);
  }

  public static GuardException inaccessible() {
    return misuse(
        "A call's connection works only on the call's thread, and only until the call ends."
            + " Do not keep it or pass it to another thread.");
  }

  public static GuardException stopped() {
    return new GuardException("The call was canceled or timed out", "57014", null, false);
  }

  public static GuardException doomed(Throwable cause) {
    return new GuardException(
        "An earlier failure doomed this transaction. To recover from an error, set a savepoint"
            + " before the statement and roll back to it.",
        INVALID_STATE,
        cause,
        false);
  }

  static GuardException commitRefused(Throwable cause) {
    return new GuardException("The database refused the commit", "40000", cause, false);
  }

  static GuardException unavailable(Throwable cause) {
    return new GuardException("The data source gave no connection", "08001", cause, false);
  }

  /** Tells whether the message is advice for the handler's author. */
  public boolean isMisuse() {
    return misuse;
  }
}
