package io.github.handrail.internal.dialect;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Microsoft SQL Server. */
final class SqlServer implements Dialect {
  // Row data comes last in these messages, so the first match counts.
  private static final Pattern KIND = Pattern.compile("\\b(CHECK|FOREIGN KEY|REFERENCE)\\b");
  private static final Pattern FIRST_NAME = Pattern.compile("['\"]([^'\"]+)['\"]");
  private static final Pattern SECOND_NAME = Pattern.compile("'[^']+'[^']+'([^']+)'");

  @Override
  public boolean describes(DatabaseMetaData database) throws SQLException {
    return database.getDatabaseProductName().equals("Microsoft SQL Server");
  }

  @Override
  public boolean has(Syntax feature) {
    return feature == Syntax.BRACKET_QUOTES
        || feature == Syntax.NESTED_COMMENTS
        || feature == Syntax.OPTIONAL_SEMICOLONS;
  }

  /** A temporary table's name starts with #. Hibernate makes one for some bulk statements. */
  @Override
  public boolean isTransactionalDdl(SqlWords words) {
    return words.nextIs("table") && words.next() && words.markBefore() == '#';
  }

  /** A deadlock, 1205, has the standard state. */
  @Override
  public @Nullable SqlFault fault(SQLException e) {
    return switch (code(e)) {
      case 2601, 2627 -> SqlFault.UNIQUE;
      case 547 -> "CHECK".equals(Sql.find(KIND, e)) ? SqlFault.CHECK : SqlFault.FOREIGN_KEY;
      case 515 -> SqlFault.NOT_NULL;
      case 220, 2628, 8115 -> SqlFault.OUT_OF_RANGE;
      case 3960, 41302, 41305, 41325 -> SqlFault.CONFLICT;
      case 1222 -> SqlFault.TIMEOUT;
      case 3906 -> SqlFault.READ_ONLY;
      default -> null;
    };
  }

  @Override
  public @Nullable String constraintName(SQLException e) {
    return switch (code(e)) {
      case 547, 2627 -> Sql.find(FIRST_NAME, e);
      case 2601 -> Sql.find(SECOND_NAME, e);
      default -> null;
    };
  }

  /** Returns the error's number, or 0 if its state is none that this driver gives. */
  private static int code(SQLException e) {
    boolean own = Sql.isFrom(e, "com.microsoft.") || Sql.state(e).matches("23000|S0\\d+");
    return own ? e.getErrorCode() : 0;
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
