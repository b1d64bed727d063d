package io.github.handrail.internal.dialect;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * SQLite. Its transactions are run with SQL, because the driver begins the next one inside {@code
 * commit()}, and so can throw after it has committed.
 */
final class Sqlite implements Dialect {
  private static final String DRIVER = "org.sqlite.";
  private static final int BUSY = 5;
  private static final int LOCKED = 6;
  private static final int INTERRUPT = 9;
  private static final int FULL = 13;
  private static final int CONSTRAINT = 19;
  private static final Pattern CHECK = Pattern.compile("\\(CHECK constraint failed: (\\w+)\\)\\z");
  private static final Optional<KeySql> KEY_SQL =
      KeySql.of(
          "sqlite",
          "cast(strftime('%s', 'now') as integer)",
          "insert %s on conflict do nothing",
          e -> Sql.says(e, "no such table"));

  @Override
  public boolean describes(DatabaseMetaData database) throws SQLException {
    return database.getDatabaseProductName().equals("SQLite");
  }

  @Override
  public boolean has(Syntax feature) {
    return feature == Syntax.BRACKET_QUOTES;
  }

  @Override
  public boolean commitsOnDdl() {
    return false;
  }

  @Override
  public boolean beginsBlock(SqlWords words) {
    return false;
  }

  /** There is no SQLSTATE, but the driver starts each message with the extended result code. */
  @Override
  public @Nullable SqlFault fault(SQLException e) {
    if (!Sql.isFrom(e, DRIVER)) {
      return null;
    }
    String message = String.valueOf(e.getMessage());
    return switch (message.substring(0, message.indexOf(']') + 1)) {
      case "[SQLITE_CONSTRAINT_UNIQUE]",
          "[SQLITE_CONSTRAINT_PRIMARYKEY]",
          "[SQLITE_CONSTRAINT_ROWID]" ->
          SqlFault.UNIQUE;
      case "[SQLITE_CONSTRAINT_FOREIGNKEY]" -> SqlFault.FOREIGN_KEY;
      // This is how ON DELETE RESTRICT is reported.
      case "[SQLITE_CONSTRAINT_TRIGGER]" ->
          message.endsWith("(FOREIGN KEY constraint failed)") ? SqlFault.FOREIGN_KEY : null;
      case "[SQLITE_CONSTRAINT_NOTNULL]" -> SqlFault.NOT_NULL;
      case "[SQLITE_CONSTRAINT_CHECK]" -> SqlFault.CHECK;
      case "[SQLITE_TOOBIG]" -> SqlFault.OUT_OF_RANGE;
      case "[SQLITE_BUSY_SNAPSHOT]" -> SqlFault.CONFLICT;
      default ->
          Set.of(BUSY, LOCKED, INTERRUPT).contains(e.getErrorCode()) ? SqlFault.TIMEOUT : null;
    };
  }

  @Override
  public @Nullable String constraintName(SQLException e) {
    return Sql.isFrom(e, DRIVER) ? Sql.find(CHECK, e) : null;
  }

  @Override
  public boolean beginsWithSql() {
    return true;
  }

  /** A writer takes its lock at once, because a later upgrade fails without waiting. */
  @Override
  public void begin(
      Connection connection,
      boolean readOnly,
      @Nullable Integer isolation,
      Consumer<Sql.Action> resets)
      throws SQLException {
    Sql.execute(connection, readOnly ? "begin" : "begin immediate");
  }

  @Override
  public void commit(Connection connection) throws SQLException {
    Sql.execute(connection, "commit");
  }

  /** A commit that cannot get its lock leaves the transaction open. An I/O error tells nothing. */
  @Override
  public boolean isRefusal(SQLException e) {
    return (Sql.isFrom(e, DRIVER) && Set.of(BUSY, FULL, CONSTRAINT).contains(e.getErrorCode()))
        || Dialect.super.isRefusal(e);
  }

  @Override
  public void rollback(Connection connection) throws SQLException {
    try {
      Sql.execute(connection, "rollback");
    } catch (SQLException e) {
      // SQLite rolls back by itself after some errors, and then objects to being asked.
      if (!Sql.says(e, "no transaction is active")) {
        throw e;
      }
    }
  }

  /** The driver's own savepoints would switch auto-commit off and take the transaction over. */
  @Override
  public SqlSavepoint setSavepoint(Connection connection, int id) throws SQLException {
    String savepoint = "savepoint handrail_" + id;
    Sql.execute(connection, savepoint);
    return new SqlSavepoint(
        () -> Sql.execute(connection, "rollback to " + savepoint),
        () -> Sql.execute(connection, "release " + savepoint));
  }

  @Override
  public boolean proceduresMayCommit() {
    return false;
  }

  @Override
  public Probe plantProbe(Connection connection) throws SQLException {
    return Probe.savepoint(connection, e -> false);
  }

  @Override
  public Optional<MarkSql> markSql() {
    return Optional.of(MarkSql.inTemporaryTable("create temp table if not exists {table}"));
  }

  @Override
  public Optional<KeySql> keySql() {
    return KEY_SQL;
  }
}
