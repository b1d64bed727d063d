package io.github.handrail.internal.tx;

import io.github.handrail.internal.dialect.MarkSql;
import io.github.handrail.internal.dialect.Sql;
import io.github.handrail.internal.dialect.SqlFault;
import io.github.handrail.internal.jdbc.Lease;
import java.sql.SQLException;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * A count that lives in one transaction, so that it falls with whatever undoes the work: an error,
 * a deadlock or a savepoint. A savepoint would not do for this, since releasing an older one
 * removes it too.
 */
public final class Mark {
  private final String slot;

  /** Added to the count, because an earlier transaction's may still be on the session. */
  private final long base = ThreadLocalRandom.current().nextLong(1L << 32, 1L << 62);

  /** Null until the first write, and if this database or user can keep no mark. */
  private @Nullable MarkSql sql;

  private boolean prepared;

  /** Marks in different slots do not disturb each other. */
  public Mark(int slot) {
    this.slot = Integer.toString(slot);
  }

  public void write(Lease lease, int count) throws SQLException {
    prepare(lease);
    if (sql != null) {
      String write = sql.write().replace("{slot}", slot).replace("{value}", "" + (base + count));
      lease.run(null, () -> Sql.execute(lease.connection, write));
    }
  }

  /**
   * Returns the count that stands, and throws if the transaction cannot commit.
   *
   * @param written the highest that it can be, and the answer if there is no telling
   */
  public int read(Lease lease, int written) throws SQLException {
    prepare(lease);
    if (sql == null) {
      lease.run(null, () -> lease.dialect().checkNotAborted(lease.connection));
      return written;
    }
    String read = sql.read().replace("{slot}", slot);
    long[] count = {0};
    lease.run(null, () -> count[0] = Long.parseLong(Sql.select(lease.connection, read)) - base);
    return count[0] < 0 || count[0] > Integer.MAX_VALUE ? 0 : (int) Math.min(count[0], written);
  }

  private void prepare(Lease lease) throws SQLException {
    // Where DDL is part of the transaction, a rollback may have dropped the table.
    if (prepared && lease.dialect().commitsOnDdl()) {
      return;
    }
    MarkSql offered = lease.dialect().markSql().orElse(null);
    String create = offered == null ? null : offered.create();
    try {
      if (create != null) {
        lease.run(null, () -> Sql.execute(lease.connection, create));
      }
      sql = offered;
    } catch (SQLException e) {
      // Any other error says that the user may not create temporary tables.
      if (prepared || SqlFault.in(e) != null) {
        throw e;
      }
    }
    prepared = true;
  }
}
