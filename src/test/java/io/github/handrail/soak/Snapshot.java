package io.github.handrail.soak;

import static java.util.stream.Collectors.toSet;

import io.github.handrail.example.BlobStore;
import io.github.handrail.support.Sql;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * What the database and the blob store hold after the final sweep.
 *
 * @param balances by account number
 */
record Snapshot(List<Long> balances, List<Entry> ledger, List<File> files, Set<UUID> blobs) {
  /** A row of the ledger. Its name is unique within its order. */
  record Entry(
      long order, long attempt, String name, String stamp, int payer, int payee, int amount) {}

  /** A stored file, and the order that stored it. */
  record File(UUID id, long order, boolean deleted) {}

  static String tombstoneStamp(UUID file) {
    return "deleted " + file;
  }

  static Snapshot take(Connection database, BlobStore blobs) throws SQLException, IOException {
    String ledger =
        "select order_id as order, attempt, entry as name, stamp, payer, payee, amount from ledger";
    // A row without an owner is the sweep's own tombstone for an orphan.
    String files =
        "select id, name::bigint as order, deleted_at is not null as deleted from files"
            + " where owner <> ''";
    try (Stream<UUID> ids = blobs.list()) {
      return new Snapshot(
          Sql.longs(database, "select balance from accounts order by id"),
          rows(database, ledger, Entry.class),
          rows(database, files, File.class),
          ids.collect(toSet()));
    }
  }

  private static <T> List<T> rows(Connection database, String query, Class<T> type)
      throws SQLException {
    return Sql.strings(database, "select to_json(found) from (" + query + ") found").stream()
        .map(json -> Event.JSON.readValue(json, type))
        .toList();
  }
}
