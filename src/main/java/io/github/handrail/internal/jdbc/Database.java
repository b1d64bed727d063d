package io.github.handrail.internal.jdbc;

import io.github.handrail.internal.dialect.Dialect;
import io.github.handrail.internal.dialect.Dialects;
import io.github.handrail.internal.dialect.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** A pool, and what is known about the database behind it. */
public final class Database {
  /** What was learned. It must not refer to the pool, or the pool could never be collected. */
  static final class Facts {
    volatile @Nullable Dialect dialect;
    volatile @Nullable Boolean enlists;
    volatile boolean showsWarnings;
    volatile boolean isSetUp;
  }

  public final @Nullable DataSource pool;
  public final Watchdog watchdog;
  private final Facts facts;

  Database(@Nullable DataSource pool, Facts facts, Watchdog watchdog) {
    this.pool = pool;
    this.facts = facts;
    this.watchdog = watchdog;
  }

  /** Returns an object that is the same for all of a registry's uses of this pool. */
  public Object identity() {
    return facts;
  }

  @SuppressWarnings("ReferenceEquality") // Equal settings do not make two pools the same.
  public boolean uses(@Nullable DataSource other) {
    return pool == other;
  }

  /** Tells whether the pool is known to enlist its connections in JTA transactions. */
  public boolean enlists() {
    Boolean known = facts.enlists;
    if (known == null) {
      known = pool != null && Enlistment.isDoneBy(pool);
      facts.enlists = known;
    }
    return known;
  }

  /** Runs something until it has once succeeded for this pool. Several threads may run it. */
  public void setUp(Sql.Action action) throws SQLException {
    if (!facts.isSetUp) {
      action.run();
      facts.isSetUp = true;
    }
  }

  /**
   * Borrows a connection: from {@code held} if the thread already holds one of this pool in
   * auto-commit mode, else from the pool.
   */
  public Lease lease(@Nullable Lease held, Supervisor supervisor) throws SQLException {
    if (held != null) {
      return held.lend(this);
    }
    return new Lease(this, PoolWait.run(watchdog, supervisor, this::borrow), null, false);
  }

  private Connection borrow() throws SQLException {
    if (pool == null) {
      throw GuardException.misuse(
          "This registry has no connections to give: call Registry.Builder.dataSource(pool).");
    }
    Connection connection;
    try {
      connection = pool.getConnection();
    } catch (SQLException e) {
      throw GuardException.unavailable(e);
    }
    if (enlists() && Enlistment.holds(connection)) {
      connection.close();
      throw GuardException.misuse(
          "This needs a connection that commits by itself, and the pool has enlisted it in the"
              + " caller's JTA transaction. Suspend that with @Transactional(NOT_SUPPORTED).");
    }
    return connection;
  }

  Dialect dialect(Connection connection) throws SQLException {
    Dialect known = facts.dialect;
    if (known == null) {
      known = Dialects.of(connection);
      facts.dialect = known;
    }
    return known;
  }

  boolean mayHideWarnings() {
    return !facts.showsWarnings;
  }

  /** Makes a commit's warning arrive. Once one session is found to show them, all are taken to. */
  void showWarnings(Connection connection) throws SQLException {
    facts.showsWarnings = !dialect(connection).showCommitWarnings(connection);
  }
}
