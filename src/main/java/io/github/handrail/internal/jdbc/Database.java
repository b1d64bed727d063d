package io.github.handrail.internal.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** A registry's pool, and what is known about the database behind it. */
public final class Database {
  final Watchdog watchdog = new Watchdog();
  final @Nullable DataSource pool;
  private volatile @Nullable Dialect dialect;

  public Database(@Nullable DataSource pool) {
    this.pool = pool;
  }

  @SuppressWarnings("ReferenceEquality") // Equal settings do not make two pools the same.
  public boolean uses(@Nullable DataSource other) {
    return pool == other;
  }

  public boolean hasSamePool(Database other) {
    return uses(other.pool);
  }

  public boolean hasPool() {
    return pool != null;
  }

  /**
   * Borrows a connection: from {@code held} if the thread already holds one of this pool in
   * auto-commit mode, else from the pool.
   */
  public Lease lease(@Nullable Lease held) throws SQLException {
    if (held != null) {
      return held.lend(this);
    } else if (pool == null) {
      throw GuardException.misuse(
          "This registry has no connections to give: call Registry.Builder.dataSource(pool).");
    }
    try {
      return new Lease(this, pool.getConnection(), null);
    } catch (SQLException e) {
      throw GuardException.unavailable(e);
    }
  }

  Dialect dialect(Connection connection) throws SQLException {
    Dialect known = dialect;
    if (known == null) {
      known = Dialect.of(connection);
      dialect = known;
    }
    return known;
  }
}
