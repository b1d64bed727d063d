package io.github.handrail.internal.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The SQL for one idempotency key's row. The format is in docs/idempotency.md. */
public final class KeyTable {
  private static final int FORMAT = 1;
  private static final String INTO =
      "into handrail_idempotency (key_hash, format, fingerprint, token, outcome, expires_at)"
          + " values (?, "
          + FORMAT
          + ", ?, ?, ?, ? + ";
  private static final String UPDATE =
      "update handrail_idempotency set outcome = ?, output = ? where key_hash = ? and token = ?";
  // An update would search the table, which under SERIALIZABLE collides with other keys' calls.
  // The division fails, and stops a commit that follows, unless the row is this attempt's.
  private static final String UPSERT =
      "insert into handrail_idempotency (outcome, output, key_hash, format, fingerprint, token, expires_at) values (?, ?, ?, 0, '', '', 0) on conflict (key_hash) do update set outcome = excluded.outcome, output = excluded.output returning 1 / cast(token = ? as int)";
  private static final String DIVISION_BY_ZERO = "22012";
  private static final Set<String> NO_TABLE = Set.of("42P01", "42S02", "42S03", "42S04");
  // Whole seconds by the database's clock, which all nodes share.
  private static final Map<Dialect, String> NOW =
      Map.of(
          Dialect.POSTGRESQL, "cast(floor(extract(epoch from now())) as bigint)",
          Dialect.MARIADB, "unix_timestamp()",
          Dialect.H2, "cast(floor(extract(epoch from current_timestamp)) as bigint)",
          Dialect.SQLITE, "cast(strftime('%s', 'now') as integer)");
  private static final Map<Dialect, String> CLAIM =
      Map.of(
          Dialect.POSTGRESQL,
              "insert " + INTO + NOW.get(Dialect.POSTGRESQL) + ") on conflict do nothing",
          Dialect.MARIADB, "insert ignore " + INTO + NOW.get(Dialect.MARIADB) + ")",
          Dialect.H2, "insert " + INTO + NOW.get(Dialect.H2) + ")",
          Dialect.SQLITE, "insert " + INTO + NOW.get(Dialect.SQLITE) + ") on conflict do nothing");

  /** What a claim found. */
  public enum Owner {
    /** There was no row, and now there is this attempt's. */
    NOBODY,
    /** This attempt's row had been committed before. */
    THIS_ATTEMPT,
    SAME_INPUT,
    OTHER_INPUT
  }

  /** The answer to a claim. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Row(Owner owner, String outcome, byte @Nullable [] output) {}

  private final Database database;
  private final long retentionSeconds;
  private final byte[] hash;
  private final byte[] fingerprint;
  private final byte[] token;

  /** Stands for one attempt at a key, with a random token of its own. */
  public KeyTable(Database database, Duration retention, byte[] hash, byte[] fingerprint) {
    UUID random = UUID.randomUUID();
    this.database = database;
    this.retentionSeconds = retention.plusNanos(999_999_999).toSeconds();
    this.hash = hash;
    this.fingerprint = fingerprint;
    this.token =
        ByteBuffer.allocate(16)
            .putLong(random.getMostSignificantBits())
            .putLong(random.getLeastSignificantBits())
            .array();
  }

  /** Creates the table and its index from the shipped DDL, if they are missing. */
  public static void create(Database database) throws SQLException, IOException {
    try (Lease lease = database.lease(null)) {
      lease.useAutoCommit();
      String folder = supported(database, lease.connection).name().toLowerCase(Locale.ROOT);
      String path = "/io/github/handrail/schema/" + folder + "/R__handrail_idempotency.sql";
      try (InputStream ddl = requireNonNull(KeyTable.class.getResourceAsStream(path), path)) {
        for (String sql : new String(ddl.readAllBytes(), UTF_8).strip().split(";", 0)) {
          try {
            Sql.execute(lease.connection, sql);
          } catch (SQLException lostTheRace) {
            // "If not exists" can still collide with another node that starts at the same time.
            Sql.execute(lease.connection, sql);
          }
        }
      }
    }
  }

  private static Dialect supported(Database database, Connection connection) throws SQLException {
    Dialect dialect = database.dialect(connection);
    if (dialect == Dialect.OTHER) {
      throw GuardException.misuse("Idempotency keys need PostgreSQL, MariaDB, H2 or SQLite.");
    }
    return dialect;
  }

  static String now(Database database, Connection connection) throws SQLException {
    return requireNonNull(NOW.get(supported(database, connection)));
  }

  /**
   * Inserts the row, as a transaction's first statement. That waits for any transaction that holds
   * the key, which a read would not.
   *
   * @param giveUp cancels the wait
   * @return null if the row that was in the way cannot be seen, so a new transaction must try again
   */
  public @Nullable Row claim(Connection connection, String outcome, BooleanSupplier giveUp)
      throws SQLException {
    Dialect dialect = supported(database, connection);
    try (PreparedStatement insert = connection.prepareStatement(CLAIM.get(dialect));
        Watch watch = database.watchdog.open()) {
      insert.setBytes(1, hash);
      insert.setBytes(2, fingerprint);
      insert.setBytes(3, token);
      insert.setString(4, outcome);
      insert.setLong(5, retentionSeconds);
      watch.arm(insert, giveUp);
      if (insert.executeUpdate() == 1) {
        return new Row(Owner.NOBODY, outcome, null);
      }
    } catch (SQLException e) {
      if (NO_TABLE.contains(SqlFault.state(e))
          || String.valueOf(e.getMessage()).contains("no such table")) {
        throw GuardException.misuse(
            "The table handrail_idempotency is missing. Run the DDL from Handrail's JAR, or use IdempotencyOptions.withCreateTable.");
      } else if (SqlFault.in(e) != SqlFault.UNIQUE) {
        throw e;
      }
    }
    return read(connection);
  }

  private @Nullable Row read(Connection connection) throws SQLException {
    try (PreparedStatement select =
        connection.prepareStatement(
            "select format, fingerprint, token, outcome, output"
                + " from handrail_idempotency where key_hash = ?")) {
      select.setBytes(1, hash);
      try (ResultSet row = select.executeQuery()) {
        if (!row.next()) {
          return null;
        } else if (row.getInt(1) != FORMAT) {
          throw GuardException.misuse(
              "This idempotency key was stored by a newer Handrail. Upgrade this node.");
        }
        Owner other =
            Arrays.equals(row.getBytes(2), fingerprint) ? Owner.SAME_INPUT : Owner.OTHER_INPUT;
        Owner owner = Arrays.equals(row.getBytes(3), token) ? Owner.THIS_ATTEMPT : other;
        return new Row(owner, row.getString(4), row.getBytes(5));
      }
    }
  }

  /** Puts the answer in this attempt's row, and throws if that row is gone. */
  public void store(Connection connection, String outcome, byte @Nullable [] output)
      throws SQLException {
    boolean upsert = database.dialect(connection) == Dialect.POSTGRESQL;
    try (PreparedStatement update = connection.prepareStatement(upsert ? UPSERT : UPDATE)) {
      if (!bind(update, outcome, output).execute() && update.getUpdateCount() != 1) {
        throw rowGone();
      }
    } catch (SQLException e) {
      throw explained(e);
    }
  }

  /** Tells whether {@link #storeAndCommit} works here. It saves a round trip. */
  public boolean canStoreWithCommit(Lease lease) throws SQLException {
    return database.dialect(lease.connection) == Dialect.POSTGRESQL;
  }

  public void storeAndCommit(Lease lease, String outcome, byte @Nullable [] output)
      throws SQLException {
    try (PreparedStatement update = lease.connection.prepareStatement(UPSERT + "; commit")) {
      lease.commitWith(bind(update, outcome, output));
    } catch (SQLException e) {
      throw explained(e);
    }
  }

  private static SQLException explained(SQLException e) {
    return DIVISION_BY_ZERO.equals(e.getSQLState()) ? rowGone() : e;
  }

  /** Its state says that nothing was committed. */
  private static SQLException rowGone() {
    return new SQLException(
        "The answer was not stored",
        "40000",
        GuardException.misuse(
            "The idempotency key's row is gone. A handler must not delete it, or leave the connection on another schema."));
  }

  private PreparedStatement bind(PreparedStatement update, String outcome, byte @Nullable [] output)
      throws SQLException {
    update.setString(1, outcome);
    update.setBytes(2, output);
    update.setBytes(3, hash);
    update.setBytes(4, token);
    return update;
  }

  public void free(Connection connection) throws SQLException {
    try (PreparedStatement delete =
        connection.prepareStatement(
            "delete from handrail_idempotency where key_hash = ? and token = ?")) {
      delete.setBytes(1, hash);
      delete.setBytes(2, token);
      delete.executeUpdate();
    }
  }
}
