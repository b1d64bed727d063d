package io.github.handrail.spring;

import io.github.handrail.Transactions;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.OptimisticLockingFailureException;
import org.springframework.jdbc.UncategorizedSQLException;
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
final class OwnTransaction extends SpringHandle {
  private final Runnable atClose;
  private @Nullable Connection raw;
  private @Nullable Canary canary;
  private boolean hasCallbacks;
  private boolean commitSent;
  private boolean committed;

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
    if (!isPlainJdbc(manager) && !definition.readOnly()) {
      canary = Canary.plant(raw);
    }
    return raw;
  }

  @Override
  public void commit() throws SQLException {
    unshare();
    try {
      // The application's beforeCommit callbacks run without the guard.
      hasCallbacks = callbacks() > 0;
      if (hasCallbacks && canary == null) {
        canary = Canary.plant(original.getConnection());
      }
      TransactionSynchronizationManager.registerSynchronization(new Ending());
      manager.commit(status);
    } catch (SQLException | RuntimeException | Error e) {
      if (committed) {
        aside = e;
      } else if (!commitSent || e instanceof OptimisticLockingFailureException) {
        // JPA checks the versions of locked entities inside its commit, before the database's.
        throw new SQLTransactionRollbackException("Rolled back before the commit", "40000", e);
      } else {
        throw e;
      }
    }
  }

  @Override
  public void rollback() {
    unshare();
    if (!status.isCompleted()) {
      TransactionSynchronizationManager.registerSynchronization(new Ending());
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

  private final class Ending implements TransactionSynchronization {
    @Override
    public void beforeCommit(boolean readOnly) {
      if (hasCallbacks) {
        OwnTransaction.this.flush();
      }
      // Without callbacks, nothing has run since the pipeline's own probe for an abort.
      if (canary != null && (hasCallbacks || canary != Canary.ABORT)) {
        try {
          canary.check(original.getConnection());
        } catch (SQLException e) {
          throw new UncategorizedSQLException("Checking the transaction", null, e);
        }
      }
      commitSent = true;
    }

    @Override
    public void beforeCompletion() {
      if (!commitSent) {
        undo();
      }
    }

    @Override
    public void afterCompletion(int outcome) {
      if (outcome == STATUS_COMMITTED) {
        committed = true;
      } else if (outcome == STATUS_UNKNOWN || !commitSent) {
        undo();
      }
    }
  }
}
