package io.github.handrail.internal.dialect;

import java.sql.SQLException;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * A database's part in the SQL for idempotency keys.
 *
 * @param folder where its DDL is, under {@code io/github/handrail/schema}
 * @param now whole seconds since 1970 by the database's clock, which all nodes share
 * @param claim see {@link #insert}
 * @param store sets outcome and output in the row with a key hash and token: four parameters
 * @param failsIfRowIsMissing whether {@code store} fails if there is no such row, so that nobody
 *     need wait for its count
 * @param isTableMissing knows the error for a table that does not exist
 * @param isRowMissing knows the error with which {@code store} fails
 */
public record KeySql(
    String folder,
    String now,
    String claim,
    String store,
    boolean failsIfRowIsMissing,
    Predicate<SQLException> isTableMissing,
    Predicate<SQLException> isRowMissing) {

  /**
   * Returns an insert of key hash, format, fingerprint, token, outcome and seconds to keep.
   *
   * @param ifAbsent a format that makes it count no row, or throw a unique violation, if the key is
   *     taken
   */
  static String insert(String ifAbsent, String now) {
    return ifAbsent.formatted(
        "into handrail_idempotency (key_hash, format, fingerprint, token, outcome, expires_at)"
            + " values (?, ?, ?, ?, ?, ? + "
            + now
            + ")");
  }

  /** For a database that stores the answer with a plain update. */
  static Optional<KeySql> of(
      String folder, String now, String insertIfAbsent, Predicate<SQLException> isTableMissing) {
    String update =
        "update handrail_idempotency set outcome = ?, output = ? where key_hash = ? and token = ?";
    return Optional.of(
        new KeySql(
            folder, now, insert(insertIfAbsent, now), update, false, isTableMissing, e -> false));
  }
}
