package io.github.handrail.internal.dialect;

import static java.util.Objects.requireNonNullElse;

import java.lang.reflect.Field;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Small JDBC helpers. */
public final class Sql {
  /** One step against the driver. */
  public interface Action {
    void run() throws SQLException;
  }

  /** One step against the driver that has a result. */
  public interface Work<T> {
    T run() throws SQLException;
  }

  private Sql() {}

  public static void execute(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  /** Binds a value of any type, or null. */
  public static void bind(PreparedStatement statement, int index, @Nullable Object value)
      throws SQLException {
    if (value instanceof byte[] bytes) {
      statement.setBytes(index, bytes);
    } else {
      statement.setObject(index, value);
    }
  }

  /** Returns the one value that a query selects. */
  public static String select(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery(sql)) {
      row.next();
      return row.getString(1);
    }
  }

  /** Returns the class loader in which to look for the classes of a connection's driver. */
  static ClassLoader driverLoader(Connection pooled) throws SQLException {
    return requireNonNullElse(
        pooled.unwrap(Connection.class).getClass().getClassLoader(), Sql.class.getClassLoader());
  }

  /** Reads a private field of a driver's or a pool's object. Returns null if it has none. */
  public static @Nullable Object field(Object owner, String name) throws IllegalAccessException {
    for (Class<?> type = owner.getClass(); type != null; type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (field.getName().equals(name) && field.trySetAccessible()) {
          return field.get(owner);
        }
      }
    }
    return null;
  }

  static String state(SQLException e) {
    return requireNonNullElse(e.getSQLState(), "");
  }

  /** Vendors reuse each other's numbers, so a code is matched as {@code SQLSTATE/code}. */
  static String stateAndCode(SQLException e) {
    return state(e) + "/" + e.getErrorCode();
  }

  static boolean isFrom(SQLException e, String driverPackage) {
    return e.getClass().getName().startsWith(driverPackage);
  }

  static boolean says(SQLException e, String text) {
    return String.valueOf(e.getMessage()).contains(text);
  }

  /**
   * Tells whether the text holds a name, in any case. It is quick because the name has a {@code _}.
   */
  static boolean mentions(String sql, String name) {
    int offset = name.indexOf('_');
    for (int i = sql.indexOf('_'); i >= 0; i = sql.indexOf('_', i + 1)) {
      if (sql.regionMatches(true, i - offset, name, 0, name.length())) {
        return true;
      }
    }
    return false;
  }

  /** Returns the pattern's first group in the exception's message. */
  static @Nullable String find(Pattern pattern, SQLException e) {
    Matcher matcher = pattern.matcher(String.valueOf(e.getMessage()));
    return matcher.find() ? matcher.group(1) : null;
  }
}
