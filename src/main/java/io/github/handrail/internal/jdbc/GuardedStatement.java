package io.github.handrail.internal.jdbc;

import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import org.jspecify.annotations.Nullable;

/** A statement that the guard closes if its handler does not. */
class GuardedStatement extends ForwardingStatement {
  private static final AtomicIntegerFieldUpdater<GuardedStatement> CANCELS =
      AtomicIntegerFieldUpdater.newUpdater(GuardedStatement.class, "cancels");

  SqlText prepared = SqlText.PLAIN;
  @Nullable GuardedStatement older;
  @Nullable GuardedStatement newer;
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
    return prepared;
  }

  @Override
  public final void addBatch(String sql) throws SQLException {
    guard.permit(guard.inspect(sql).and(SqlText.PLAIN));
    super.addBatch(sql);
  }

  @Override
  public final void setQueryTimeout(int seconds) throws SQLException {
    // H2 sets it for the session, so it would reach the pool's next borrower.
    int original = guard.dialect == Dialect.H2 ? getQueryTimeout() : seconds;
    if (original != seconds) {
      guard.undoAtClose(
          () -> {
            try (Statement any = guard.raw.createStatement()) {
              any.setQueryTimeout(original);
            }
          });
    }
    super.setQueryTimeout(seconds);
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
      Watch.pause();
    }
    guard.untrack(this);
    delegate.close();
  }
}
