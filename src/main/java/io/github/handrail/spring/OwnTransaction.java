package io.github.handrail.spring;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.github.handrail.Transactions;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.OptimisticLockingFailureException;
import org.springframework.jdbc.UncategorizedSQLException;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * A Spring transaction that was begun for one call.
 *
 * <p>What Spring throws does not tell whether it committed, and after a failed commit or rollback
 * it switches auto-commit on, which commits. So this watches the ending from inside, as the last
 * synchronization.
 */
final class OwnTransaction extends SpringHandle implements Transactions.Handle {
  private final Runnable atClose;
  private @Nullable Connection raw;
  private Entities.@Nullable Snapshot atStart;

  private boolean hasCallbacks;
  private boolean commitSent;
  private Transactions.@Nullable Outcome committed;

  /** What went wrong without bearing on the result. Thrown from close, which has it logged. */
  private @Nullable Throwable aside;

  OwnTransaction(
      PlatformTransactionManager manager,
      DataSource dataSource,
      TransactionStatus status,
      Transactions.Definition definition,
      Runnable atClose) {
    super(manager, dataSource, status, definition);
    this.atClose = atClose;
  }

  @Override
  public Connection connection() throws SQLException {
    raw = original.getConnection();
    atStart = entities.snapshot(definition.readOnly());
    return raw;
  }

  /** A callback, a listener or a subclass may still write, or object, during Spring's commit. */
  @Override
  public boolean needsOnlyTheConnectionsCommit() {
    Class<?> type = manager.getClass();
    return (type == JdbcTransactionManager.class || type == DataSourceTransactionManager.class)
        && ManagerListener.hasNoOther((DataSourceTransactionManager) manager)
        && callbacks() == 0;
  }

  @Override
  public Transactions.Outcome commit() {
    Transactions.Checks checks = requireNonNull(this.checks);
    unshare();
    try {
      // The application's callbacks run without the guard.
      hasCallbacks = callbacks() > 0;
      if (hasCallbacks) {
        checks.expectUnguardedSql();
      }
      TransactionSynchronizationManager.registerSynchronization(new Ending());
      entities.onCommit(this::noteCommit);
      manager.commit(status);
    } catch (SQLException | RuntimeException | Error e) {
      if (committed != null) {
        aside = e;
      } else if (!commitSent || e instanceof OptimisticLockingFailureException) {
        // JPA checks the versions of locked entities inside its commit, before the database's.
        return new Transactions.Outcome.RolledBack(e);
      } else {
        return checks.afterError(e);
      }
    }
    return requireNonNullElse(committed, Transactions.Outcome.COMMITTED);
  }

  private void noteCommit() {
    if (committed == null) {
      committed = requireNonNull(checks).afterCommit();
    }
  }

  /**
   * Spring answers a rollback by detaching every entity, even the caller's, and by not filling its
   * caches. So the connection is rolled back past Spring, which then commits an empty transaction.
   */
  @Override
  public void endUnchanged() {
    boolean normally = false;
    try {
      // A replay's callbacks would announce work that is undone.
      normally =
          (callbacks() > 0 ? definition.readOnly() : !isPlainJdbc(manager))
              && !status.isRollbackOnly()
              && requireNonNull(atStart).isUnchanged();
    } finally {
      if (!normally) {
        rollback();
      }
    }
    if (normally) {
      unshare();
      TransactionSynchronizationManager.registerSynchronization(new Undoing());
      manager.commit(status);
    }
  }

  @Override
  public void rollback() {
    unshare();
    if (!status.isCompleted()) {
      TransactionSynchronizationManager.registerSynchronization(new Undoing());
      manager.rollback(status);
    }
  }

  @Override
  public void close() throws SQLException {
    atClose.run();
    if (aside != null) {
      throw new SQLException("Spring's transaction did not end cleanly", aside);
    }
  }

  /** Rolls back past Spring, or else discards the connection so that nobody can commit. */
  private void undo() {
    if (raw == null) {
      return;
    }
    try {
      if (!raw.isClosed() && !raw.getAutoCommit()) {
        raw.rollback();
      }
    } catch (Throwable e) {
      aside = e;
      Transactions.discard(dataSource, raw, e);
    }
  }

  /** Makes sure that nothing is committed, whatever Spring and other callbacks do. */
  private final class Undoing implements TransactionSynchronization {
    @Override
    public void beforeCompletion() {
      undo();
    }

    @Override
    public void afterCompletion(int outcome) {
      undo();
      if (checks != null) {
        checks.beforeRelease();
      }
    }
  }

  private final class Ending implements ManagerListener.LastCheck {
    private boolean callbacksAgreed;

    @Override
    public void beforeCommit(boolean readOnly) {
      if (hasCallbacks) {
        OwnTransaction.this.flush();
      }
      if (!hasCallbacks || !ManagerListener.isOn(manager)) {
        check();
      }
      callbacksAgreed = true;
    }

    @Override
    public void beforeCompletion() {
      if (!callbacksAgreed) {
        undo();
      }
    }

    @Override
    public void checkAfter(TransactionSynchronization last) {
      if (!commitSent) {
        checkNotMarked();
        check();
      }
    }

    private void check() {
      try {
        requireNonNull(checks).beforeCommit();
      } catch (SQLException e) {
        throw new UncategorizedSQLException("Checking the transaction", null, e);
      }
      commitSent = true;
    }

    @Override
    public void afterCompletion(int outcome) {
      if (outcome == STATUS_COMMITTED) {
        noteCommit();
      } else if (outcome == STATUS_UNKNOWN || !commitSent) {
        undo();
      }
      if (checks != null) {
        checks.beforeRelease();
      }
    }
  }
}
