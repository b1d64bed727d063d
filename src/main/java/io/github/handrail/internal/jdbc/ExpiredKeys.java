package io.github.handrail.internal.jdbc;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Deletes expired idempotency keys, a few at a time. */
public final class ExpiredKeys {
  private static final int BATCH = 200;

  private ExpiredKeys() {}

  /** Deletes one batch, and tells whether there may be more. */
  public static boolean deleteSome(Database database) throws SQLException {
    try (Lease lease = database.lease(null)) {
      String expired = "expires_at < " + KeyTable.now(database, lease.connection);
      // A plain read and then deletes by primary key lock no range that a claim could need.
      List<byte[]> hashes = find(lease, expired);
      if (hashes.isEmpty()) {
        return false;
      }
      // At its default level MariaDB would also lock the gaps where new keys go.
      lease.begin(false, Connection.TRANSACTION_READ_COMMITTED);
      // Checked again, since another node may have purged the key and a client used it anew.
      try (PreparedStatement delete =
          lease.connection.prepareStatement(
              "delete from handrail_idempotency where key_hash = ? and " + expired)) {
        for (byte[] hash : hashes) {
          delete.setBytes(1, hash);
          delete.addBatch();
        }
        delete.executeBatch();
      }
      lease.commit();
      return hashes.size() == BATCH;
    }
  }

  private static List<byte[]> find(Lease lease, String expired) throws SQLException {
    lease.useAutoCommit();
    List<byte[]> hashes = new ArrayList<>();
    String sql = "select key_hash from handrail_idempotency where " + expired;
    try (Statement select = lease.connection.createStatement();
        ResultSet rows = select.executeQuery(sql + " order by expires_at limit " + BATCH)) {
      while (rows.next()) {
        hashes.add(rows.getBytes(1));
      }
    }
    // Nodes that lock in one order cannot deadlock.
    hashes.sort(Arrays::compare);
    return hashes;
  }
}
