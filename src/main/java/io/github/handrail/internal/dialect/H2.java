package io.github.handrail.internal.dialect;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** H2. */
final class H2 implements Dialect {
  private static final Set<Syntax> SYNTAX =
      EnumSet.of(
          Syntax.SLASH_COMMENTS,
          Syntax.RETURN_ENDS_COMMENT,
          Syntax.NESTED_COMMENTS,
          Syntax.DOLLAR_QUOTES);
  private static final String[] COMMITTING =
      SqlWords.list(
          "analyze runscript script checkpoint declare prepare deallocate refresh shutdown execute");
  private static final String[] SETTINGS_THAT_DO_NOT_COMMIT =
      SqlWords.list(
          "lock_timeout query_timeout schema schema_search_path catalog time non_keywords"
              + " lazy_query_execution");
  // Row data comes after the name, so the first match counts.
  private static final Pattern CONSTRAINT =
      Pattern.compile("\\A[^\"]*\"(?:\\w+\\.)?(\\w+)(?:: | INDEX )");
  private static final Optional<KeySql> KEY_SQL =
      KeySql.of(
          "h2",
          "cast(floor(extract(epoch from current_timestamp)) as bigint)",
          "insert %s",
          e -> Sql.state(e).matches("42S0[234]"));

  @Override
  public boolean describes(DatabaseMetaData database) throws SQLException {
    return database.getDatabaseProductName().equals("H2");
  }

  @Override
  public boolean has(Syntax feature) {
    return SYNTAX.contains(feature);
  }

  @Override
  public boolean commitsImplicitly(SqlWords words) {
    return words.isAny(COMMITTING);
  }

  @Override
  public boolean commitsOnSetting(SqlWords words) {
    return !words.isVariable() && !words.isAny(SETTINGS_THAT_DO_NOT_COMMIT);
  }

  @Override
  public boolean beginsBlock(SqlWords words) {
    return false;
  }

  @Override
  public boolean commitsInBlocks() {
    return true;
  }

  @Override
  public @Nullable SqlFault fault(SQLException e) {
    return switch (Sql.stateAndCode(e)) {
      case "23506/23506" -> SqlFault.FOREIGN_KEY;
      case "23513/23513" -> SqlFault.CHECK;
      case "22004/22004" -> SqlFault.OUT_OF_RANGE;
      case "90131/90131" -> SqlFault.CONFLICT;
      default -> null;
    };
  }

  @Override
  public @Nullable String constraintName(SQLException e) {
    boolean named = Sql.isFrom(e, "org.h2.") && Sql.state(e).startsWith("23");
    return named ? Sql.find(CONSTRAINT, e) : null;
  }

  /** Plants a row, because H2 cannot look for a savepoint without rolling back to it. */
  @Override
  public Probe plantProbe(Connection connection) throws SQLException {
    Sql.execute(
        connection,
        "create local temporary table if not exists handrail_canary (n int) transactional");
    Sql.execute(connection, "insert into handrail_canary values (1)");
    return () -> {
      try (Statement delete = connection.createStatement()) {
        return delete.executeUpdate("delete from handrail_canary") > 0;
      }
    };
  }

  @Override
  public boolean keepsQueryTimeout() {
    return true;
  }

  /** The table has no primary key, since making one would lock the schema until the commit. */
  @Override
  public Optional<MarkSql> markSql() {
    return Optional.of(
        MarkSql.inTemporaryTable(
            "create local temporary table if not exists handrail_mark (slot int, mark bigint) transactional",
            "merge into handrail_mark key (slot)"));
  }

  @Override
  public Optional<KeySql> keySql() {
    return KEY_SQL;
  }
}
