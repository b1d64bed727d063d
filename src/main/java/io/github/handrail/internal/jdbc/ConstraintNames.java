package io.github.handrail.internal.jdbc;

import java.sql.SQLException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the name of a violated constraint, and never takes row data for it. */
public final class ConstraintNames {
  // The row data comes first here, so only the end of the message can be trusted.
  private static final Pattern MARIADB_KEY = Pattern.compile(" for key '([^']+)'\\z");
  private static final Pattern MARIADB = Pattern.compile("CONSTRAINT `([^`]+)`");
  // In these it comes after the name, so the first match counts.
  private static final Pattern H2 = Pattern.compile("\\A[^\"]*\"(?:\\w+\\.)?(\\w+)(?:: | INDEX )");
  private static final Pattern SQLITE = Pattern.compile("\\(CHECK constraint failed: (\\w+)\\)\\z");

  private ConstraintNames() {}

  public static @Nullable String in(Throwable thrown) {
    for (Throwable cause : Causes.of(thrown)) {
      String name = cause instanceof SQLException sql ? of(sql) : null;
      if (name != null) {
        return name;
      }
    }
    return null;
  }

  private static @Nullable String of(SQLException e) {
    if (SqlFault.isFrom(e, "org.postgresql.")) {
      return ofPostgres(e);
    } else if (SqlFault.isFrom(e, "org.sqlite.")) {
      return find(SQLITE, e);
    } else if (SqlFault.isFrom(e, "org.h2.")) {
      return SqlFault.state(e).startsWith("23") ? find(H2, e) : null;
    } else if (!SqlFault.state(e).equals("23000")) {
      return null;
    }
    return switch (e.getErrorCode()) {
      case 1062, 1586 -> find(MARIADB_KEY, e);
      case 1451, 1452, 4025 -> find(MARIADB, e);
      default -> null;
    };
  }

  private static @Nullable String ofPostgres(SQLException e) {
    try {
      Object error = e.getClass().getMethod("getServerErrorMessage").invoke(e);
      return error == null
          ? null
          : (String) error.getClass().getMethod("getConstraint").invoke(error);
    } catch (ReflectiveOperationException notFromTheServer) {
      return null;
    }
  }

  private static @Nullable String find(Pattern pattern, SQLException e) {
    Matcher matcher = pattern.matcher(String.valueOf(e.getMessage()));
    return matcher.find() ? matcher.group(1) : null;
  }
}
