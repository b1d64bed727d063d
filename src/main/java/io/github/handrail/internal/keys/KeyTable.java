package io.github.handrail.internal.keys;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.github.handrail.internal.dialect.Dialect;
import io.github.handrail.internal.dialect.KeySql;
import io.github.handrail.internal.dialect.Sql;
import io.github.handrail.internal.dialect.SqlFault;
import io.github.handrail.internal.jdbc.GuardException;
import io.github.handrail.internal.jdbc.Lease;
import io.github.handrail.internal.tx.TransactionGuard;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.security.SecureRandom;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The SQL for one attempt at one key. The format is in docs/stored-format.md. */
public final class KeyTable {
  private static final int FORMAT = 2;
  private static final SecureRandom RANDOM = new SecureRandom();

  private final Key key;

  /** Tells this attempt's row from any other attempt's. */
  private final byte[] token = new byte[16];

  public KeyTable(Key key) {
    this.key = key;
    RANDOM.nextBytes(token);
  }

  /** Creates the table and its index from the shipped DDL, if they are missing. */
  public static void create(Sql.Work<Lease> lender) throws SQLException {
    try (Lease lease = lender.run()) {
      lease.useAutoCommit();
      String folder = sql(lease.dialect()).folder();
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
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  static KeySql sql(Dialect dialect) throws SQLException {
    String advice = "Idempotency keys need one of the databases that Handrail's README lists.";
    return dialect.keySql().orElseThrow(() -> GuardException.misuse(advice));
  }

  /**
   * Inserts the row, as a transaction's first statement. That waits for any transaction that holds
   * the key, which a read would not.
   *
   * @return null if the row that was in the way cannot be seen, so a new transaction must try again
   */
  @Nullable Row claim(Lease lease, Answer answer) throws SQLException {
    KeySql sql = sql(lease.dialect());
    long seconds = key.retentionSeconds();
    try {
      if (update(
          lease,
          sql.claim(),
          key.hash,
          FORMAT,
          key.fingerprint,
          token,
          answer.outcome(),
          seconds)) {
        return new Row(Row.Owner.NOBODY, FORMAT, token, answer, seconds);
      }
    } catch (SQLException e) {
      if (sql.isTableMissing().test(e)) {
        throw GuardException.misuse(
            "The table handrail_idempotency is missing. Run the DDL from Handrail's JAR, or use"
                + " IdempotencyOptions.withCreateTable.");
      } else if (SqlFault.in(e) != SqlFault.UNIQUE) {
        throw e;
      }
    }
    return read(lease);
  }

  /** Returns the row as it is, without waiting for a transaction that holds it. */
  public @Nullable Row read(Lease lease) throws SQLException {
    String sql =
        "select format, fingerprint, token, outcome, output, expires_at - "
            + sql(lease.dialect()).now()
            + " from handrail_idempotency where key_hash = ?";
    lease.enter(null);
    try (PreparedStatement select = lease.connection.prepareStatement(sql);
        ResultSet row = bind(select, key.hash).executeQuery()) {
      if (!row.next()) {
        return null;
      } else if (row.getInt(1) > FORMAT) {
        throw GuardException.misuse(
            "This idempotency key was stored by a newer Handrail. Upgrade this node.");
      }
      boolean sameInput = key.hasInput(row.getInt(1), row.getBytes(2));
      Row.Owner other = sameInput ? Row.Owner.SAME_INPUT : Row.Owner.OTHER_INPUT;
      Row.Owner owner = Arrays.equals(row.getBytes(3), token) ? Row.Owner.THIS_ATTEMPT : other;
      Answer answer = new Answer(row.getString(4), row.getBytes(5));
      return new Row(owner, row.getInt(1), row.getBytes(3), answer, row.getLong(6));
    } finally {
      lease.exit();
    }
  }

  /** Puts the answer in this attempt's row, and throws if that row is gone. */
  public void store(Lease lease, Answer answer) throws SQLException {
    KeySql sql = sql(lease.dialect());
    try {
      if (!update(lease, sql.store(), answer.outcome(), answer.output(), key.hash, token)
          && !sql.failsIfRowIsMissing()) {
        throw rowIsGone();
      }
    } catch (SQLException e) {
      throw explained(sql, e);
    }
  }

  /** Queues the same. Returns false if only its row count would show that the row is gone. */
  public boolean queueStore(TransactionGuard guard, Answer answer) throws SQLException {
    KeySql sql = sql(guard.dialect);
    if (sql.failsIfRowIsMissing()) {
      guard
          .queue()
          .add(
              sql.store(),
              e -> explained(sql, e),
              answer.outcome(),
              answer.output(),
              key.hash,
              token);
    }
    return sql.failsIfRowIsMissing();
  }

  private static SQLException explained(KeySql sql, SQLException e) {
    return sql.isRowMissing().or(sql.isTableMissing()).test(e) ? rowIsGone() : e;
  }

  private static SQLException rowIsGone() {
    return GuardException.misuse(
        "The idempotency key's row is gone. A handler must not delete it, or leave the connection"
            + " on another schema.");
  }

  /** Stands for the row that this attempt has. */
  Row own() {
    return new Row(Row.Owner.THIS_ATTEMPT, FORMAT, token, Answer.OK, 0);
  }

  /**
   * Makes a row this attempt's, with a new answer. Returns false if another call has changed it.
   */
  boolean replace(Lease lease, Row row, Answer answer) throws SQLException {
    // Another call's row must not have been answered meanwhile. The extra second makes it a change.
    String sql =
        "update handrail_idempotency set token = ?, outcome = ?, output = ?, expires_at = expires_at + 1 where key_hash = ? and token = ? and (token = ? or outcome = ?)";
    return update(
        lease,
        sql,
        token,
        answer.outcome(),
        answer.output(),
        key.hash,
        row.token(),
        token,
        row.answer().outcome());
  }

  void free(Lease lease) throws SQLException {
    update(
        lease,
        "delete from handrail_idempotency where key_hash = ? and token = ?",
        key.hash,
        token);
  }

  /**
   * Writes to a row, and tells whether it is still there. An update that changes nothing would not
   * be replicated.
   */
  boolean touch(Lease lease, Row row) throws SQLException {
    String sql =
        "update handrail_idempotency set expires_at = expires_at + 1 where key_hash = ? and token = ?";
    return update(lease, sql, key.hash, row.token());
  }

  /** Runs a statement that can be cancelled, and tells whether it wrote one row. */
  private static boolean update(Lease lease, String sql, @Nullable Object... values)
      throws SQLException {
    lease.enter(null);
    try (PreparedStatement statement = lease.connection.prepareStatement(sql)) {
      lease.run(statement, bind(statement, values)::execute);
      return statement.getUpdateCount() == 1;
    } finally {
      lease.exit();
    }
  }

  /** The only value that may be null is the output, which is bytes. */
  private static PreparedStatement bind(PreparedStatement statement, @Nullable Object... values)
      throws SQLException {
    for (int i = 0; i < values.length; i++) {
      if (values[i] == null || values[i] instanceof byte[]) {
        statement.setBytes(i + 1, (byte[]) values[i]);
      } else {
        statement.setObject(i + 1, values[i]);
      }
    }
    return statement;
  }
}
