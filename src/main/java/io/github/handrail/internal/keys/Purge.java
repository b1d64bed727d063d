package io.github.handrail.internal.keys;

import static java.util.Objects.requireNonNullElse;

import io.github.handrail.internal.hooks.Admission;
import io.github.handrail.internal.jdbc.Database;
import io.github.handrail.internal.jdbc.Lease;
import io.github.handrail.internal.jdbc.Supervisor;
import io.github.handrail.internal.jdbc.Threads;
import io.github.handrail.internal.value.Frameworks;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Deletes expired keys. Keyed calls start it, so an idle registry does nothing.
 *
 * <p>It runs on a thread of its own. Such a thread cannot reach the databases that a data source
 * picks by the caller's thread, so there each keyed call that finds a purge due deletes one batch
 * itself.
 */
public final class Purge {
  private static final long LONGEST_INTERVAL_NANOS = TimeUnit.MINUTES.toNanos(1);
  private static final int BATCH = 200;

  /** Closing the registry waits for a batch, so a silent database must not hold one for long. */
  private static final long BATCH_NANOS = TimeUnit.SECONDS.toNanos(3);

  /** The purge of one data source. */
  private final class Target {
    final boolean routes;
    final AtomicBoolean running = new AtomicBoolean();
    volatile long dueAt = System.nanoTime();

    /** Where a thread with no context is led, once that is known. */
    volatile @Nullable String defaultUrl;

    /** The routes that were purged since {@link #dueAt} was last moved on. */
    final Set<List<String>> purgedRoutes = ConcurrentHashMap.newKeySet();

    Target(Database database) {
      routes = database.pool != null && Frameworks.routesByThread(database.pool);
    }

    boolean begin() {
      return System.nanoTime() - dueAt >= 0 && running.compareAndSet(false, true);
    }

    void finish() {
      purgedRoutes.clear();
      dueAt = System.nanoTime() + intervalNanos;
      running.set(false);
    }
  }

  private final long intervalNanos;
  private final Admission admission;
  private final Consumer<Throwable> onFailure;
  private final Map<Object, Target> targets = Collections.synchronizedMap(new WeakHashMap<>());

  public Purge(Duration retention, Admission admission, Consumer<Throwable> onFailure) {
    this.intervalNanos = Math.min(retention.toNanos(), LONGEST_INTERVAL_NANOS);
    this.admission = admission;
    this.onFailure = onFailure;
  }

  private Target target(Database database) {
    return targets.computeIfAbsent(database.identity(), same -> new Target(database));
  }

  /** Never throws. */
  public void startIfDue(Database database) {
    Target target = target(database);
    if (!target.routes && target.begin()) {
      try {
        Threads.daemon("handrail-key-purge", () -> run(database, target)).start();
      } catch (Throwable e) {
        target.finish();
        onFailure.accept(e);
      }
    }
  }

  private void run(Database database, Target target) {
    try {
      for (boolean more = true; more && admission.enter(); ) {
        long start = System.nanoTime();
        try (Lease lease = database.lease(null, Limit.of(BATCH_NANOS))) {
          target.defaultUrl = url(lease);
          // A stronger level may also lock the gaps where new keys go.
          lease.prepare(false, Connection.TRANSACTION_READ_COMMITTED);
          more = deleteSome(lease);
        } finally {
          admission.leave();
        }
        // Leaves the database to calls most of the time, in case it has one lock for all writers.
        LockSupport.parkNanos(more ? 2 * (System.nanoTime() - start) : 0);
      }
    } catch (Throwable e) {
      target.defaultUrl = requireNonNullElse(target.defaultUrl, "");
      onFailure.accept(e);
    } finally {
      target.finish();
    }
  }

  /**
   * Deletes a batch on a call's connection, before the call has used it, if the purge's own thread
   * would not get there. Never throws.
   *
   * @param tenant tells apart tenants that share a URL
   */
  public void helpIfRouted(Lease lease, String tenant) {
    Target target = target(lease.database);
    String defaultUrl = target.defaultUrl;
    try {
      if (target.routes && target.begin()) {
        target.finish();
      }
      if (target.routes || (defaultUrl != null && !defaultUrl.equals(url(lease)))) {
        List<String> route = List.of(url(lease), tenant);
        if (target.purgedRoutes.add(route) && deleteSome(lease)) {
          target.purgedRoutes.remove(route);
        }
      }
    } catch (SQLException | RuntimeException e) {
      onFailure.accept(e);
      Threads.cleanUp(lease::rollback, onFailure);
    }
  }

  private static String url(Lease lease) throws SQLException {
    return String.valueOf(lease.connection.getMetaData().getURL());
  }

  /** Deletes one batch in a transaction of its own, and tells whether there may be more. */
  private static boolean deleteSome(Lease lease) throws SQLException {
    String expired = "expires_at < " + KeyTable.sql(lease.dialect()).now();
    Supervisor before = lease.superviseBy(Limit.of(BATCH_NANOS));
    lease.enter(null);
    try {
      if (lease.dialect().beginsWithSql() && !lease.foreign) {
        lease.useAutoCommit(); // Beginning may take the one lock that all writers share.
      } else {
        lease.begin();
      }
      // A plain read and then deletes by primary key lock no range that a claim could need.
      List<byte[]> hashes = find(lease, expired);
      lease.begin();
      // Checked again, since another node may have purged the key and a client used it anew.
      String sql = "delete from handrail_idempotency where key_hash = ? and " + expired;
      try (PreparedStatement delete = lease.connection.prepareStatement(sql)) {
        for (byte[] hash : hashes) {
          delete.setBytes(1, hash);
          delete.addBatch();
        }
        delete.executeBatch();
      }
      lease.commit();
      return hashes.size() == BATCH;
    } finally {
      lease.exit();
      lease.superviseBy(before);
    }
  }

  private static List<byte[]> find(Lease lease, String expired) throws SQLException {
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
