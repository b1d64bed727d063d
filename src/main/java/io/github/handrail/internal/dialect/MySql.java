package io.github.handrail.internal.dialect;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** MySQL, through Connector/J. MariaDB is asked first, since that driver calls it MySQL too. */
final class MySql extends MySqlFamily {
  private static final String CHECK_FAILED = "HY000/3819";
  private static final Pattern CHECK = Pattern.compile("'([^']+)'");

  MySql(@Nullable ConnectorJ driver) {
    super("mysql", driver);
  }

  @Override
  public boolean describes(DatabaseMetaData database) throws SQLException {
    return database.getDatabaseProductName().equals("MySQL");
  }

  @Override
  public Dialect fittedTo(Connection connection) throws SQLException {
    return new MySql(ConnectorJ.behind(connection));
  }

  @Override
  public boolean beginsBlock(SqlWords words) {
    return false;
  }

  @Override
  public @Nullable SqlFault fault(SQLException e) {
    return switch (Sql.stateAndCode(e)) {
      case CHECK_FAILED -> SqlFault.CHECK;
      // Group Replication chose another member's transaction.
      case "40000/3101" -> SqlFault.CONFLICT;
      case "HY000/3024", "HY000/3572" -> SqlFault.TIMEOUT;
      // The member has left its group, the session was killed, or it sat idle for too long.
      case "HY000/3100", "HY000/3169", "HY000/4031" -> SqlFault.UNAVAILABLE;
      default -> super.fault(e);
    };
  }

  @Override
  public @Nullable String constraintName(SQLException e) {
    return Sql.stateAndCode(e).equals(CHECK_FAILED) ? Sql.find(CHECK, e) : super.constraintName(e);
  }
}
