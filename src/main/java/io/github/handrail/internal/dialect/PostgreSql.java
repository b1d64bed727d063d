package io.github.handrail.internal.dialect;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.sql.Wrapper;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** PostgreSQL through pgjdbc, and the servers that only speak its protocol. */
final class PostgreSql implements Dialect {
  private static final Set<Syntax> SYNTAX =
      EnumSet.of(
          Syntax.RETURN_ENDS_COMMENT,
          Syntax.NESTED_COMMENTS,
          Syntax.DOLLAR_QUOTES,
          Syntax.ESCAPE_STRINGS);

  // An update would search the table, which under SERIALIZABLE collides with other keys' calls.
  // The cast fails, and stops a commit that follows, unless the row has this attempt's token.
  private static final String STORE =
      """
      insert into handrail_idempotency (outcome, output, key_hash, format, fingerprint, token, \
      expires_at) values (?, ?, ?, 0, '', '', 0) on conflict (key_hash) do update \
      set outcome = excluded.outcome, output = excluded.output \
      returning cast(case when token = ? then '1' else 'handrail_row_is_gone' end as int)""";
  private static final String NOW = "cast(floor(extract(epoch from now())) as bigint)";
  private static final Optional<KeySql> KEY_SQL =
      Optional.of(
          new KeySql(
              "postgresql",
              NOW,
              KeySql.insert("insert %s on conflict do nothing", NOW),
              STORE,
              true,
              e ->
                  Sql.state(e).equals("42P01")
                      && String.valueOf(e.getMessage()).contains("handrail_idempotency"),
              e -> String.valueOf(e.getMessage()).contains("handrail_row_is_gone")));

  // CockroachDB gives its version as 13.0.0, and YugabyteDB as 15.2-YB-2.25.
  private static final Pattern OWN_VERSION =
      Pattern.compile("(9\\.6\\.\\d+|\\d\\d(\\.\\d+|[a-z]+\\d*))( .*)?");
  private static final List<Escapes> ESCAPES = List.of(Escapes.NONE, Escapes.IN_SINGLE_QUOTES);

  /** False for another server, whose DDL may commit, and whose commit may fail and yet last. */
  private final boolean genuine;

  PostgreSql(boolean genuine) {
    this.genuine = genuine;
  }

  @Override
  public Dialect fittedTo(Connection connection) throws SQLException {
    String version = connection.getMetaData().getDatabaseProductVersion();
    return new PostgreSql(OWN_VERSION.matcher(version).matches());
  }

  @Override
  public boolean describes(DatabaseMetaData database) throws SQLException {
    return database.getDatabaseProductName().equals("PostgreSQL");
  }

  @Override
  public boolean has(Syntax feature) {
    return SYNTAX.contains(feature);
  }

  @Override
  public List<Escapes> possibleEscapes() {
    return ESCAPES;
  }

  @Override
  public Escapes escapes(Connection connection) throws SQLException {
    boolean standard = Sql.select(connection, "show standard_conforming_strings").equals("on");
    return standard ? Escapes.NONE : Escapes.IN_SINGLE_QUOTES;
  }

  @Override
  public boolean commitsOnDdl() {
    return !genuine;
  }

  @Override
  public boolean commitsInBlocks() {
    return !genuine;
  }

  @Override
  public boolean beginsBlock(SqlWords words) {
    return false;
  }

  @Override
  public @Nullable SqlFault fault(SQLException e) {
    return switch (Sql.state(e)) {
      case "23P01" -> SqlFault.UNIQUE;
      case "40P01" -> SqlFault.CONFLICT;
      case "55P03" -> SqlFault.TIMEOUT;
      case "57P01", "57P02", "57P03", "57P05", "25P03", "25P04", "57P04" -> SqlFault.UNAVAILABLE;
      // Out of disk, memory or connections.
      case "53000", "53100", "53200", "53300" -> SqlFault.UNAVAILABLE;
      default -> null;
    };
  }

  /**
   * An ERROR always comes before the commit record; after it the server can only end the session.
   * The severity may be translated, and then the state has to tell which of the two it was.
   */
  @Override
  public boolean isRefusal(SQLException e) {
    String severity = PgJdbc.serverField(e, "getSeverity");
    if (severity == null || !genuine) {
      return Dialect.super.isRefusal(e);
    }
    return severity.equals("ERROR")
        || !(severity.matches("FATAL|PANIC") || Sql.state(e).matches("(25|53|58|XX)...|57P.."));
  }

  @Override
  public @Nullable String constraintName(SQLException e) {
    return PgJdbc.serverField(e, "getConstraint");
  }

  @Override
  public void begin(
      Connection connection,
      boolean readOnly,
      @Nullable Integer isolation,
      Consumer<Sql.Action> resets)
      throws SQLException {
    // The driver sends this with BEGIN, so it costs no round trip.
    if (readOnly && !connection.isReadOnly()) {
      resets.accept(() -> connection.setReadOnly(false));
      connection.setReadOnly(true);
    }
    if (isolation != null) {
      // Ends with the transaction, so it needs no reset and is safe behind a transaction pooler.
      String level =
          switch (isolation) {
            case Connection.TRANSACTION_SERIALIZABLE -> "serializable";
            case Connection.TRANSACTION_REPEATABLE_READ -> "repeatable read";
            default -> "read committed";
          };
      Sql.execute(connection, "set transaction isolation level " + level);
    }
  }

  /** After an error, {@code commit()} returns normally and commits nothing; a query fails. */
  @Override
  public void checkNotAborted(Connection connection) throws SQLException {
    Sql.execute(connection, "select 1");
  }

  @Override
  public @Nullable SQLWarning doubtAboutCommit(Wrapper committer) throws SQLException {
    return PgJdbc.standbyWarning(committer);
  }

  @Override
  public boolean showCommitWarnings(Connection connection) throws SQLException {
    boolean hidden = Sql.select(connection, "show client_min_messages").equals("error");
    if (hidden) {
      Sql.execute(connection, "set local client_min_messages = warning");
    }
    return hidden;
  }

  /** A procedure that tries to fails, when it is called in a transaction. */
  @Override
  public boolean proceduresMayCommit() {
    return false;
  }

  @Override
  public boolean isMidOperation(Connection connection) {
    return PgJdbc.isCopying(connection);
  }

  @Override
  public void cancel(Statement statement) throws SQLException {
    PgJdbc.cancel(statement);
  }

  @Override
  public @Nullable SqlTrait sessionFunctionIn(String sql) {
    if (Sql.mentions(sql, "_advisory_lock")) {
      return SqlTrait.TAKES_SESSION_LOCK;
    } else if (Sql.mentions(sql, "_advisory_unlock")) {
      return SqlTrait.RELEASES_SESSION_LOCK;
    }
    return Sql.mentions(sql, "set_config") ? SqlTrait.CHANGES_SESSION : null;
  }

  @Override
  public boolean readsLargeObjectsLazily() {
    return true;
  }

  @Override
  public boolean isRemote() {
    return true;
  }

  /** The schema is only the search path's first entry, and setting it drops the others. */
  @Override
  public void beforeSetSchema(Connection connection, Consumer<Sql.Action> resets)
      throws SQLException {
    String path = Sql.select(connection, "show search_path");
    resets.accept(
        () -> {
          try (var set =
              connection.prepareStatement("select set_config('search_path', ?, false)")) {
            set.setString(1, path);
            set.execute();
          }
        });
  }

  @Override
  public Optional<MarkSql> markSql() {
    String write = "select set_config('handrail.mark_{slot}', '{value}', true)";
    String read = "select coalesce(nullif(current_setting('handrail.mark_{slot}', true), ''), '0')";
    return genuine ? Optional.of(new MarkSql(null, write, read)) : Optional.empty();
  }

  @Override
  public Optional<KeySql> keySql() {
    return KEY_SQL;
  }

  @Override
  public boolean queuesSavepoints() {
    return true;
  }

  @Override
  public Pipelining pipelining(Connection connection) {
    return Pipelining.WITH_COMMIT;
  }
}
