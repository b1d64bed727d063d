package io.github.handrail.internal.jdbc;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Handrail's own SQL error. Its message holds no user data, so it is always logged. */
public final class GuardException extends SQLException {
  private static final String INVALID_STATE = "25000";

  /** What it reports. */
  public enum Kind {
    /** The handler did something that cannot work. The message is advice. */
    MISUSE,
    /** The handler read a column as a type that cannot hold its value. */
    MISREAD,
    /** Something other than Handrail ended the transaction, and may have committed. */
    TRANSACTION_ENDED,
    /** The same, but a retry is safe, because the call's key was committed if anything was. */
    ENDED_WITH_KEY,
    OTHER
  }

  private final Kind kind;

  private GuardException(String message, String state, @Nullable Throwable cause, Kind kind) {
    super(message, state, cause);
    this.kind = kind;
  }

  public static GuardException misuse(String advice) {
    return new GuardException(advice, INVALID_STATE, null, Kind.MISUSE);
  }

  public static GuardException inaccessible() {
    return misuse(
        "A call's connection works only on the call's thread, and only until the call ends or, outside"
            + " a transaction, until it is closed. Do not keep it or pass it to another thread.");
  }

  public static GuardException stopped() {
    return new GuardException("The call was canceled or timed out", "57014", null, Kind.OTHER);
  }

  public static GuardException doomed(Throwable cause) {
    return new GuardException(
        "An earlier failure doomed this transaction. To recover from an error, set a savepoint"
            + " before the statement and roll back to it.",
        INVALID_STATE,
        cause,
        Kind.OTHER);
  }

  public static GuardException endedByProcedure() {
    return new GuardException(
        "A stored procedure ended the transaction, so part of the change may have been saved. Take"
            + " the commit or rollback out of it, or call it from a non-transactional handler.",
        INVALID_STATE,
        null,
        Kind.TRANSACTION_ENDED);
  }

  /** The reason is attached as suppressed. As the cause, a deadlock would be retried. */
  public static GuardException lostInProcedure(Throwable reason, boolean keyed) {
    var doubt =
        new GuardException(
            "The transaction was lost in a stored procedure, which may have committed part of the"
                + " change before that.",
            INVALID_STATE,
            null,
            keyed ? Kind.ENDED_WITH_KEY : Kind.TRANSACTION_ENDED);
    doubt.addSuppressed(reason);
    return doubt;
  }

  static GuardException misread() {
    String advice = "A column was read as a type that cannot hold its value. Use another getter.";
    return new GuardException(advice, INVALID_STATE, null, Kind.MISREAD);
  }

  static GuardException unavailable(Throwable cause) {
    return new GuardException("The data source gave no connection", "08001", cause, Kind.OTHER);
  }

  public static boolean is(@Nullable Throwable thrown, Kind kind) {
    return thrown instanceof GuardException e && e.kind == kind;
  }
}
