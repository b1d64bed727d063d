package io.github.handrail.internal.dialect;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** MariaDB, through its own driver or Connector/J. */
final class MariaDb extends MySqlFamily {
  private static final String CHECK_FAILED = "23000/4025";
  private static final Pattern CHECK = Pattern.compile("CONSTRAINT `([^`]+)`");

  MariaDb(@Nullable ConnectorJ driver) {
    super("mariadb", driver);
  }

  /** The product name may be the driver's idea; the version is always the server's own. */
  @Override
  public boolean describes(DatabaseMetaData database) throws SQLException {
    String product = database.getDatabaseProductName();
    return product.equals("MariaDB")
        || (product.equals("MySQL") && database.getDatabaseProductVersion().contains("MariaDB"));
  }

  @Override
  public Dialect fittedTo(Connection connection) throws SQLException {
    return new MariaDb(ConnectorJ.behind(connection));
  }

  @Override
  public boolean has(Syntax feature) {
    return feature == Syntax.SET_STATEMENT_PREFIX
        || feature == Syntax.EXECUTABLE_M_COMMENTS
        || super.has(feature);
  }

  @Override
  public boolean beginsBlock(SqlWords words) {
    return words.is("not");
  }

  @Override
  public @Nullable SqlFault fault(SQLException e) {
    // Its driver refuses such a statement itself, with no code.
    if (e.getErrorCode() <= 0 && Sql.says(e, "Packet too big for current server")) {
      return SqlFault.OUT_OF_RANGE;
    }
    return switch (Sql.stateAndCode(e)) {
      case CHECK_FAILED -> SqlFault.CHECK;
      case "HY000/1020" -> SqlFault.CONFLICT;
      case "70100/1969" -> SqlFault.TIMEOUT;
      case "70100/1927" -> SqlFault.UNAVAILABLE;
      default -> super.fault(e);
    };
  }

  @Override
  public @Nullable String constraintName(SQLException e) {
    return Sql.stateAndCode(e).equals(CHECK_FAILED) ? Sql.find(CHECK, e) : super.constraintName(e);
  }
}
