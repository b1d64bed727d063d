package io.github.handrail.internal.dialect;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What MySQL and MariaDB have in common. */
abstract class MySqlFamily implements Dialect {
  private static final Set<Syntax> SYNTAX =
      EnumSet.of(Syntax.HASH_COMMENTS, Syntax.SPACED_DASH_COMMENTS, Syntax.EXECUTABLE_COMMENTS);
  private static final List<Escapes> ESCAPES = List.of(Escapes.values());
  private static final String[] COMMITTING =
      SqlWords.list(
          "lock unlock analyze optimize repair check flush reset cache change stop install"
              + " uninstall backup shutdown execute repeat load import clone restart binlog purge");
  // Row data comes before the name here, so only the end of the message can be trusted.
  // MySQL puts the table in front of the name.
  private static final Pattern KEY = Pattern.compile(" for key '(?:[^'.]+\\.)?([^']+)'\\z");
  private static final Pattern FOREIGN_KEY = Pattern.compile("CONSTRAINT `([^`]+)`");
  private static final Pattern READ_ONLY_OPTION = Pattern.compile("(read[-_]only)");
  private static final int NO_SUCH_SAVEPOINT = 1305;
  private static final int LOCK_TIMEOUT = 1205;
  // The storage engine or the binary log failed part of the way through, or nobody knows what did.
  private static final Set<Integer> BROKEN_COMMIT = Set.of(1026, 1030, 1105, 1180, 1181, 1598);

  private final Optional<KeySql> keySql;
  private final @Nullable ConnectorJ driver;

  MySqlFamily(String schemaFolder, @Nullable ConnectorJ driver) {
    this.keySql =
        KeySql.of(
            schemaFolder,
            "unix_timestamp()",
            "insert ignore %s",
            e -> Sql.state(e).equals("42S02"));
    this.driver = driver;
  }

  @Override
  public boolean has(Syntax feature) {
    return SYNTAX.contains(feature);
  }

  @Override
  public boolean isTransactionalDdl(SqlWords words) {
    return words.nextIs("temporary") && words.nextIs("table");
  }

  @Override
  public boolean commitsImplicitly(SqlWords words) {
    return words.isAny(COMMITTING);
  }

  @Override
  public boolean commitsOnSetting(SqlWords words) {
    return !words.isVariable() && words.isAny("password", "default");
  }

  @Override
  public List<Escapes> possibleEscapes() {
    return ESCAPES;
  }

  @Override
  public Escapes escapes(Connection connection) throws SQLException {
    String mode = Sql.select(connection, "select @@sql_mode");
    if (mode.contains("NO_BACKSLASH_ESCAPES")) {
      return Escapes.NONE;
    }
    return mode.contains("ANSI_QUOTES") ? Escapes.IN_SINGLE_QUOTES : Escapes.IN_BOTH_QUOTES;
  }

  @Override
  public boolean commitsInBlocks() {
    return true;
  }

  @Override
  public @Nullable SqlFault fault(SQLException e) {
    return switch (Sql.stateAndCode(e)) {
      case "23000/1062", "23000/1586" -> SqlFault.UNIQUE;
      case "23000/1451", "23000/1452", "23000/1216", "23000/1217" -> SqlFault.FOREIGN_KEY;
      case "23000/1048", "HY000/1364" -> SqlFault.NOT_NULL;
      // Larger than max_allowed_packet. The state is a lost connection's, but no retry can help.
      case "08S01/1153" -> SqlFault.OUT_OF_RANGE;
      case "HY000/1205", "70100/1317" -> SqlFault.TIMEOUT;
      // Out of disk or memory.
      case "HY000/1021", "HY000/1114", "HY001/1037", "HY000/1041" -> SqlFault.UNAVAILABLE;
      case "HY000/1836" -> SqlFault.READ_ONLY;
      // Some option forbids the statement. Its name is never translated.
      case "HY000/1290" -> Sql.find(READ_ONLY_OPTION, e) != null ? SqlFault.READ_ONLY : null;
      default -> ConnectorJ.fault(e);
    };
  }

  @Override
  public boolean misreportsRange(SQLException e) {
    return ConnectorJ.misreportsRange(e);
  }

  @Override
  public @Nullable String constraintName(SQLException e) {
    return switch (Sql.stateAndCode(e)) {
      case "23000/1062", "23000/1586" -> Sql.find(KEY, e);
      case "23000/1451", "23000/1452" -> Sql.find(FOREIGN_KEY, e);
      default -> null;
    };
  }

  @Override
  public void prepare(Connection connection) throws SQLException {
    if (driver != null) {
      driver.sendEveryCommitAndRollback(connection);
    }
  }

  /**
   * Codes in the 2000s are a client's, and those from 5000 a proxy's. A commit that was killed or
   * timed out may have been waiting for a replica, with its work done.
   */
  @Override
  public boolean isRefusal(SQLException e) {
    int code = e.getErrorCode();
    boolean fromServer = (code >= 1000 && code < 2000) || (code >= 3000 && code < 5000);
    SqlFault fault = SqlFault.in(e);
    boolean cutShort =
        fault == SqlFault.UNAVAILABLE || (fault == SqlFault.TIMEOUT && code != LOCK_TIMEOUT);
    return fromServer
        ? !cutShort && !BROKEN_COMMIT.contains(code)
        : CommitErrors.isRefusalAnywhere(e);
  }

  @Override
  public Probe plantProbe(Connection connection) throws SQLException {
    return Probe.savepoint(connection, e -> e.getErrorCode() == NO_SUCH_SAVEPOINT);
  }

  /** Any call may drain a streamed result, and so meet the error of the statement behind it. */
  @Override
  public boolean reportsErrorsLate() {
    return true;
  }

  @Override
  public boolean isRemote() {
    return true;
  }

  @Override
  public @Nullable SqlTrait sessionFunctionIn(String sql) {
    if (Sql.mentions(sql, "get_lock")) {
      return SqlTrait.TAKES_SESSION_LOCK;
    }
    boolean releases = Sql.mentions(sql, "release_lock") || Sql.mentions(sql, "release_all_locks");
    return releases ? SqlTrait.RELEASES_SESSION_LOCK : null;
  }

  @Override
  public Optional<MarkSql> markSql() {
    return Optional.of(
        MarkSql.inTemporaryTable("create temporary table if not exists {table} engine = InnoDB"));
  }

  @Override
  public Optional<KeySql> keySql() {
    return keySql;
  }

  @Override
  public void beforeAbort(Connection connection) {
    MariaDbDriver.closeSocket(connection);
  }

  @Override
  public boolean queuesSavepoints() {
    return true;
  }

  @Override
  public boolean replacesSavepoints() {
    return true;
  }

  @Override
  public Pipelining pipelining(Connection connection) throws SQLException {
    String url = String.valueOf(connection.getMetaData().getURL());
    if (!url.contains("allowMultiQueries=true")) {
      return Pipelining.NONE;
    }
    // By default, Connector/J spends a round trip on each row of a batch.
    return driver != null ? Pipelining.STATEMENTS : Pipelining.STATEMENTS_OR_BULK;
  }
}
