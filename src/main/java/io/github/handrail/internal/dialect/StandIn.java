package io.github.handrail.internal.dialect;

import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.Optional;

/** What {@code TestRegistry} has in place of a database. It holds keys and nothing else. */
final class StandIn extends UnknownDatabase {
  @Override
  public boolean describes(DatabaseMetaData database) throws SQLException {
    return "Handrail TestRegistry".equals(database.getDatabaseProductName());
  }

  @Override
  public Optional<KeySql> keySql() {
    return KeySql.of("h2", "now", "insert %s", e -> false);
  }
}
