package io.github.handrail.internal.dialect;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Oracle. */
final class Oracle implements Dialect {
  private static final Pattern CODE = Pattern.compile("ORA-(\\d{5})");
  // Row data comes on later lines, so the first match counts.
  private static final Pattern CONSTRAINT =
      Pattern.compile("ORA-\\d{5}: [^(\\n]*\\([^.()]+\\.([^()]+)\\)");
  private static final int ROLLED_BACK_AT_COMMIT = 2091;

  @Override
  public boolean describes(DatabaseMetaData database) throws SQLException {
    return database.getDatabaseProductName().equals("Oracle");
  }

  @Override
  public @Nullable SqlFault fault(SQLException e) {
    return switch (code(e)) {
      case 1 -> SqlFault.UNIQUE;
      case 2291, 2292 -> SqlFault.FOREIGN_KEY;
      case 2290 -> SqlFault.CHECK;
      case 1400, 1407 -> SqlFault.NOT_NULL;
      case 1438, 12899 -> SqlFault.OUT_OF_RANGE;
      case 60, 4020, 8177 -> SqlFault.CONFLICT;
      case 54, 1013, 4021, 30006 -> SqlFault.TIMEOUT;
      case 28, 1033, 1034, 1089, 3113, 3114 -> SqlFault.UNAVAILABLE;
      case 1456, 16000 -> SqlFault.READ_ONLY;
      default -> null;
    };
  }

  @Override
  public @Nullable String constraintName(SQLException e) {
    return switch (code(e)) {
      case 1, 2290, 2291, 2292 -> Sql.find(CONSTRAINT, e);
      default -> null;
    };
  }

  /**
   * Returns the error's number, or 0 if it is not Oracle's. The driver throws the JDK's classes, so
   * the message has to tell. A refused commit gives its reason as a second error.
   */
  private static int code(SQLException e) {
    Matcher codes = CODE.matcher(String.valueOf(e.getMessage()));
    if (!codes.find() || Integer.parseInt(codes.group(1)) != e.getErrorCode()) {
      return 0;
    }
    boolean hasReason = e.getErrorCode() == ROLLED_BACK_AT_COMMIT && codes.find();
    return hasReason ? Integer.parseInt(codes.group(1)) : e.getErrorCode();
  }

  @Override
  public boolean isRefusal(SQLException e) {
    return e.getErrorCode() == ROLLED_BACK_AT_COMMIT || CommitErrors.isRefusalAnywhere(e);
  }

  @Override
  public SqlSavepoint setSavepoint(Connection connection, int id) throws SQLException {
    return SqlSavepoint.byDriver(connection, false);
  }

  @Override
  public boolean isRemote() {
    return true;
  }
}
