package io.github.handrail.internal.dialect;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Finds a connection's dialect. */
public final class Dialects {
  /** The first that describes a database is its dialect. The last describes any. */
  static final List<Dialect> KNOWN =
      List.of(
          new PostgreSql(true),
          new MariaDb(null),
          new MySql(null),
          new H2(),
          new Sqlite(),
          new Oracle(),
          new SqlServer(),
          new StandIn(),
          new UnknownDatabase());

  private Dialects() {}

  public static Dialect of(Connection connection) throws SQLException {
    DatabaseMetaData database = connection.getMetaData();
    int i = 0;
    while (!KNOWN.get(i).describes(database)) {
      i++;
    }
    return KNOWN.get(i).fittedTo(connection);
  }

  /** Returns the first answer that any dialect gives about any SQL error in the cause chain. */
  static <T> @Nullable T ask(
      Throwable thrown,
      BiFunction<Dialect, SQLException, @Nullable T> question,
      Function<SQLException, @Nullable T> otherwise) {
    for (Throwable cause : Causes.of(thrown)) {
      if (cause instanceof SQLException e) {
        T answer = null;
        for (int i = 0; answer == null && i < KNOWN.size(); i++) {
          answer = question.apply(KNOWN.get(i), e);
        }
        answer = answer != null ? answer : otherwise.apply(e);
        if (answer != null) {
          return answer;
        }
      }
    }
    return null;
  }

  /** Returns the name of the violated constraint, and never takes row data for it. */
  public static @Nullable String constraintName(Throwable thrown) {
    return ask(thrown, Dialect::constraintName, e -> null);
  }
}
