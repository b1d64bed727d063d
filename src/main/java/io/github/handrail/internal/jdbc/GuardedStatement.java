package io.github.handrail.internal.jdbc;

import static java.util.Objects.requireNonNullElse;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import org.jspecify.annotations.Nullable;

/** A statement that the guard closes if its handler does not. */
class GuardedStatement extends ForwardingStatement {
  private static final AtomicIntegerFieldUpdater<GuardedStatement> CANCELS =
      AtomicIntegerFieldUpdater.newUpdater(GuardedStatement.class, "cancels");

  SqlText prepared = SqlText.PLAIN;
  private @Nullable SqlText batch;
  @Nullable GuardedStatement older;
  @Nullable GuardedStatement newer;
  // The guard's count of writes at the first and the last row of the unsent batch, else 0.
  private long firstBatched;
  private long lastBatched;
  private final Statement delegate;
  private volatile boolean closed;
  private volatile int cancels;

  GuardedStatement(Guard guard, Statement delegate) {
    super(guard, delegate);
    this.delegate = delegate;
  }

  @Override
  final Statement running() {
    return delegate;
  }

  @Override
  final SqlText prepared() {
    return batch == null ? prepared : batch;
  }

  @Override
  public final void addBatch(String sql) throws SQLException {
    batch = guard.permit(guard.inspect(sql).and(requireNonNullElse(batch, SqlText.PLAIN)));
    super.addBatch(sql);
  }

  @Override
  final void noteBatch(boolean grows) {
    lastBatched = grows ? guard.countWrite() : 0;
    firstBatched = grows && firstBatched != 0 ? firstBatched : lastBatched;
  }

  final boolean dropBatchSince(long writesBefore) {
    try {
      if (firstBatched > writesBefore) {
        clearBatch();
      }
      return lastBatched <= writesBefore;
    } catch (SQLException e) {
      return false;
    }
  }

  @Override
  public final void setQueryTimeout(int seconds) throws SQLException {
    // Where it stays on the session, it would reach the pool's next borrower.
    int original = guard.dialect.keepsQueryTimeout() ? getQueryTimeout() : seconds;
    if (original != seconds) {
      guard.undoAtClose(
          () -> {
            try (Statement any = guard.raw.createStatement()) {
              any.setQueryTimeout(original);
            }
          });
    }
    // If the call's deadline comes first, the driver's timer can only do harm: on a silent network
    // the statement's thread waits for its cancel.
    boolean needless =
        seconds > 0
            && guard.dialect.isRemote()
            && TimeUnit.SECONDS.toNanos(seconds) >= guard.supervisor().nanosLeft();
    super.setQueryTimeout(needless ? 0 : seconds);
  }

  /** Open to any thread, as JDBC intends, but not once it is closed. */
  @Override
  public final void cancel() throws SQLException {
    CANCELS.incrementAndGet(this);
    try {
      if (!closed) {
        delegate.cancel();
      }
    } finally {
      CANCELS.decrementAndGet(this);
    }
  }

  @Override
  public final boolean isClosed() throws SQLException {
    return closed || delegate.isClosed();
  }

  @Override
  public final void close() throws SQLException {
    if (closed) {
      return;
    }
    guard.checkAccess();
    try {
      release();
    } catch (Throwable e) {
      guard.fail(e);
      throw e;
    }
  }

  final void release() throws SQLException {
    closed = true;
    // Some drivers cancel whatever the connection runs next, even for its next borrower.
    while (cancels > 0) {
      Threads.pause(Watch.PAUSE_NANOS);
    }
    guard.untrack(this);
    guard.lease.enter(delegate);
    try (delegate) {
      drainResult();
    } finally {
      guard.lease.exit();
    }
  }

  @Override
  final void drainResult() throws SQLException {
    if (guard.dialect.reportsErrorsLate() && !delegate.isClosed() && delegate.getFetchSize() != 0) {
      ResultSet rows = delegate.getResultSet();
      if (rows != null) {
        rows.close();
      }
    }
  }
}
