package io.github.handrail.jta;

import io.github.handrail.Transactions;
import jakarta.transaction.Status;
import jakarta.transaction.SystemException;
import jakarta.transaction.Transaction;
import jakarta.transaction.TransactionManager;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** What a call's use of a JTA transaction is like, whoever began that. */
abstract class JtaPart implements Transactions.Part {
  final TransactionManager manager;

  JtaPart(TransactionManager manager) {
    this.manager = manager;
  }

  /** Returns null while there is none that takes work. */
  abstract @Nullable Transaction transaction();

  /** A savepoint would undo the rows, but not what a persistence context remembers of them. */
  @Override
  public final boolean supportsSavepoint() {
    return false;
  }

  @Override
  public final Transactions.Checkpoint checkpoint(boolean readOnly) {
    return Transactions.Checkpoint.CANNOT_UNDO;
  }

  @Override
  public final boolean isCurrent() {
    Transaction own = transaction();
    return own != null && isOnThread(own);
  }

  final boolean isOnThread(Transaction transaction) {
    try {
      return transaction.equals(manager.getTransaction());
    } catch (SystemException e) {
      return false;
    }
  }

  /** JTA has no flush: a persistence context sends its writes during the commit. */
  @Override
  public final void flush() throws SQLException {
    try {
      if (!isCurrent() || manager.getStatus() != Status.STATUS_ACTIVE) {
        throw new SQLException(
            "The JTA transaction cannot commit: it was marked rollback-only, timed out, or was"
                + " taken off the thread");
      }
    } catch (SystemException e) {
      throw new SQLException("The transaction manager failed", e);
    }
  }
}
