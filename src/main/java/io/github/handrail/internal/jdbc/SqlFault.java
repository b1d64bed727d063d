package io.github.handrail.internal.jdbc;

import static java.util.Objects.requireNonNullElse;

import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTimeoutException;
import java.sql.SQLTransientConnectionException;
import org.jspecify.annotations.Nullable;

/** What a driver's exception means, by SQLSTATE and vendor code. No driver is linked. */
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
  UNAVAILABLE;

  /** Returns the first fault in the cause chain. */
  public static @Nullable SqlFault in(Throwable thrown) {
    for (Throwable cause : Causes.of(thrown)) {
      SqlFault fault = cause instanceof SQLException sql ? of(sql) : null;
      if (fault != null) {
        return fault;
      }
    }
    return null;
  }

  /** Tells whether a commit that threw this was answered, and answered with a refusal. */
  public static boolean provesRollback(Throwable thrown) {
    SqlFault fault = in(thrown);
    if (fault != null && fault != TIMEOUT && fault != UNAVAILABLE) {
      return true;
    }
    return Causes.of(thrown).stream()
        .anyMatch(
            cause ->
                cause instanceof SQLException sql
                    && (state(sql).startsWith("23") || state(sql).equals("40000")));
  }

  private static @Nullable SqlFault of(SQLException e) {
    if (isFrom(e, "org.sqlite.")) {
      return ofSqlite(e);
    }
    SqlFault fault = ofVendorCode(e);
    fault = fault != null ? fault : ofState(state(e));
    return fault != null ? fault : ofClass(e);
  }

  /** Vendors reuse each other's numbers, so each is matched together with its state. */
  private static @Nullable SqlFault ofVendorCode(SQLException e) {
    return switch (state(e) + "/" + e.getErrorCode()) {
      // MariaDB and MySQL
      case "23000/1062", "23000/1586" -> UNIQUE;
      case "23000/1451", "23000/1452", "23000/1216", "23000/1217" -> FOREIGN_KEY;
      case "23000/1048", "HY000/1364" -> NOT_NULL;
      case "23000/4025", "HY000/3819" -> CHECK;
      case "HY000/1020" -> CONFLICT;
      case "HY000/1205", "HY000/3024", "HY000/3572", "70100/1317", "70100/1969" -> TIMEOUT;
      case "70100/1927" -> UNAVAILABLE;
      // Connector/J's lock timeout; from SQL Server the same pair is a deadlock.
      case "40001/1205" -> isFrom(e, "com.mysql.") ? TIMEOUT : CONFLICT;
      // H2
      case "23506/23506" -> FOREIGN_KEY;
      case "23513/23513" -> CHECK;
      case "22004/22004" -> OUT_OF_RANGE;
      case "90131/90131" -> CONFLICT;
      default -> null;
    };
  }

  private static @Nullable SqlFault ofState(String state) {
    return switch (state) {
      case "23505", "23P01" -> UNIQUE;
      case "23503", "23001" -> FOREIGN_KEY;
      case "23502" -> NOT_NULL;
      case "23514" -> CHECK;
      case "22001", "22003", "22008" -> OUT_OF_RANGE;
      case "40001", "40P01" -> CONFLICT;
      case "57014", "55P03", "HYT00" -> TIMEOUT;
      case "57P01", "57P02", "57P03", "57P05", "25P03", "25P04", "53300" -> UNAVAILABLE;
      default -> state.startsWith("08") ? UNAVAILABLE : null;
    };
  }

  private static @Nullable SqlFault ofClass(SQLException e) {
    if (e instanceof SQLTimeoutException
        || e.getClass().getSimpleName().equals("MySQLStatementCancelledException")) {
      return TIMEOUT;
    }
    // MariaDB's driver uses the transient class for every HY000 error, hence the second test.
    boolean lost =
        e instanceof SQLNonTransientConnectionException
            || e instanceof SQLRecoverableException
            || (e instanceof SQLTransientConnectionException && !state(e).equals("HY000"));
    return lost ? UNAVAILABLE : null;
  }

  /** SQLite has no SQLSTATE, but its driver starts each message with the extended result code. */
  private static @Nullable SqlFault ofSqlite(SQLException e) {
    String message = String.valueOf(e.getMessage());
    return switch (message.substring(0, message.indexOf(']') + 1)) {
      case "[SQLITE_CONSTRAINT_UNIQUE]",
          "[SQLITE_CONSTRAINT_PRIMARYKEY]",
          "[SQLITE_CONSTRAINT_ROWID]" ->
          UNIQUE;
      case "[SQLITE_CONSTRAINT_FOREIGNKEY]" -> FOREIGN_KEY;
      // This is how ON DELETE RESTRICT is reported.
      case "[SQLITE_CONSTRAINT_TRIGGER]" ->
          message.endsWith("(FOREIGN KEY constraint failed)") ? FOREIGN_KEY : null;
      case "[SQLITE_CONSTRAINT_NOTNULL]" -> NOT_NULL;
      case "[SQLITE_CONSTRAINT_CHECK]" -> CHECK;
      case "[SQLITE_TOOBIG]" -> OUT_OF_RANGE;
      case "[SQLITE_BUSY_SNAPSHOT]" -> CONFLICT;
      default ->
          switch (e.getErrorCode()) {
            case 5, 6, 9 -> TIMEOUT; // BUSY, LOCKED, INTERRUPT
            default -> null;
          };
    };
  }

  static boolean isFrom(SQLException e, String driverPackage) {
    return e.getClass().getName().startsWith(driverPackage);
  }

  static String state(SQLException e) {
    return requireNonNullElse(e.getSQLState(), "");
  }
}
