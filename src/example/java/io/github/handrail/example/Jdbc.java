package io.github.handrail.example;

import io.github.handrail.HandlerContext;
import java.sql.Array;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** Statements on a call's connection. An application would use Jdbi, jOOQ or the like instead. */
final class Jdbc {
  /** The nil UUID. It sorts before every id, so paging starts after it. */
  static final UUID BEFORE_FIRST = new UUID(0, 0);

  interface Row<T> {
    T read(ResultSet row) throws SQLException;
  }

  private Jdbc() {}

  static int update(HandlerContext ctx, String sql, Object... values) throws SQLException {
    try (var statement = ctx.connection().prepareStatement(sql)) {
      return bound(statement, values).executeUpdate();
    }
  }

  static <T> List<T> query(HandlerContext ctx, String sql, Row<T> row, Object... values)
      throws SQLException {
    List<T> found = new ArrayList<>();
    try (var statement = ctx.connection().prepareStatement(sql);
        var rows = bound(statement, values).executeQuery()) {
      while (rows.next()) {
        found.add(row.read(rows));
      }
    }
    return found;
  }

  static UUID id(ResultSet row) throws SQLException {
    return row.getObject("id", UUID.class);
  }

  /** Returns a value for {@code id = any(?)}. */
  static Array array(HandlerContext ctx, List<UUID> ids) throws SQLException {
    return ctx.connection().createArrayOf("uuid", ids.toArray());
  }

  private static PreparedStatement bound(PreparedStatement statement, Object[] values)
      throws SQLException {
    int position = 1;
    for (Object value : values) {
      statement.setObject(position++, value);
    }
    return statement;
  }
}
