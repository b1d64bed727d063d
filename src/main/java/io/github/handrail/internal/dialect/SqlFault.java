package io.github.handrail.internal.dialect;

import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTimeoutException;
import java.sql.SQLTransientConnectionException;
import org.jspecify.annotations.Nullable;

/** What a driver's exception means. No driver is linked. */
public enum SqlFault {
  UNIQUE,
  FOREIGN_KEY,
  NOT_NULL,
  CHECK,
  OUT_OF_RANGE,
  /** A deadlock or serialization failure. */
  CONFLICT,
  /** A timeout or a cancel: most drivers do not tell them apart. */
  TIMEOUT,
  UNAVAILABLE,
  /** A write met a read-only server or transaction. */
  READ_ONLY;

  /** Returns the first fault in the cause chain. */
  public static @Nullable SqlFault in(Throwable thrown) {
    return Dialects.ask(thrown, Dialect::fault, SqlFault::standard);
  }

  /** Tells whether a commit that threw this was answered, and answered with a refusal. */
  public static boolean provesRollback(Throwable thrown) {
    return CommitErrors.showRefusal(thrown, CommitErrors::isRefusalAnywhere);
  }

  private static @Nullable SqlFault standard(SQLException e) {
    String state = Sql.state(e);
    return switch (state) {
      case "23505" -> UNIQUE;
      case "23503", "23001" -> FOREIGN_KEY;
      case "23502" -> NOT_NULL;
      case "23514" -> CHECK;
      case "22001", "22003", "22008" ->
          Dialects.KNOWN.stream().anyMatch(dialect -> dialect.misreportsRange(e))
              ? null
              : OUT_OF_RANGE;
      case "40001" -> CONFLICT;
      case "25006" -> READ_ONLY;
      case "57014", "HYT00" -> TIMEOUT;
      default -> state.startsWith("08") ? UNAVAILABLE : byType(e);
    };
  }

  private static @Nullable SqlFault byType(SQLException e) {
    if (e instanceof SQLTimeoutException) {
      return TIMEOUT;
    }
    // A pool's timeout has the transient class and no state. One driver gives that class to every
    // state that it does not know.
    boolean lost =
        e instanceof SQLNonTransientConnectionException
            || e instanceof SQLRecoverableException
            || (e instanceof SQLTransientConnectionException && Sql.state(e).isEmpty());
    // HikariCP says only this, once any call on the connection has found it dead.
    boolean evicted = Sql.state(e).isEmpty() && "Connection is closed".equals(e.getMessage());
    return lost || evicted ? UNAVAILABLE : null;
  }
}
