package io.github.handrail.soak;

import static java.util.stream.Collectors.toSet;

import io.github.handrail.example.BlobStore;
import io.github.handrail.support.Sql;
import io.github.handrail.support.TestDatabase;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * What the databases and the blob store hold after the final sweep.
 *
 * @param balances by account number
 * @param audit the stamps in the queued audit rows
 * @param residents for each tenant, the orders with a row in its database
 */
record Snapshot(
    List<Long> balances,
    List<Entry> ledger,
    List<File> files,
    Set<UUID> blobs,
    List<String> audit,
    List<Step> steps,
    List<List<Long>> residents) {
  /** A row of the ledger. Its name is unique within its order. */
  record Entry(
      long order, long attempt, String name, String stamp, int payer, int payee, int amount) {}

  /** A stored file, and the order that stored it. */
  record File(UUID id, long order, boolean deleted) {}

  /** A committed step of a payment. */
  record Step(long order, String name, String stamp) {}

  static String tombstoneStamp(UUID file) {
    return "deleted " + file;
  }

  static Snapshot take(String url, BlobStore blobs) throws SQLException, IOException {
    Snapshot all;
    try (Stream<UUID> ids = blobs.list()) {
      all = empty(ids.collect(toSet()));
    }
    for (int tenant = 0; tenant < Tenants.COUNT; tenant++) {
      try (Connection database = TestDatabase.driver(Tenants.url(url, tenant)).getConnection()) {
        all.read(database, tenant);
      }
    }
    return all;
  }

  static Snapshot empty(Set<UUID> blobs) {
    return new Snapshot(
        new ArrayList<>(),
        new ArrayList<>(),
        new ArrayList<>(),
        blobs,
        new ArrayList<>(),
        new ArrayList<>(),
        new ArrayList<>());
  }

  private void read(Connection database, int tenant) throws SQLException {
    String entries =
        "select order_id as order, attempt, entry as name, stamp, payer, payee, amount from ledger";
    balances.addAll(Sql.longs(database, "select balance from accounts order by id"));
    ledger.addAll(rows(database, entries, Entry.class));
    audit.addAll(Sql.strings(database, "select stamp from audit"));
    steps.addAll(rows(database, "select order_id as order, name, stamp from steps", Step.class));
    residents.add(
        Sql.longs(database, "select order_id from ledger union select order_id from steps"));
    if (tenant == Tenants.WITH_FILES) {
      // A row without an owner is the sweep's own tombstone for an orphan.
      String owned =
          "select id, name::bigint as order, deleted_at is not null as deleted from files"
              + " where owner <> ''";
      files.addAll(rows(database, owned, File.class));
    }
  }

  private static <T> List<T> rows(Connection database, String query, Class<T> type)
      throws SQLException {
    return Sql.strings(database, "select to_json(found) from (" + query + ") found").stream()
        .map(json -> Event.JSON.readValue(json, type))
        .toList();
  }
}
