package io.github.handrail.jta;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.github.handrail.Transactions;
import jakarta.transaction.HeuristicMixedException;
import jakarta.transaction.HeuristicRollbackException;
import jakarta.transaction.NotSupportedException;
import jakarta.transaction.RollbackException;
import jakarta.transaction.SystemException;
import jakarta.transaction.Transaction;
import jakarta.transaction.TransactionManager;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import javax.sql.DataSource;
import javax.transaction.xa.XAException;
import org.jspecify.annotations.Nullable;

/** A JTA transaction that was begun for one call. */
final class OwnTransaction extends JtaPart implements Transactions.Handle {
  private final Transactions.Definition definition;
  private final Enlisted enlisted;
  private @Nullable Transaction transaction;
  private Transactions.@Nullable Checks checks;

  OwnTransaction(
      TransactionManager manager, DataSource dataSource, Transactions.Definition definition) {
    super(manager);
    this.definition = definition;
    enlisted = new Enlisted(dataSource, this::restart);
  }

  @Override
  @Nullable Transaction transaction() {
    return transaction;
  }

  @Override
  public Connection connection() throws SQLException {
    try {
      manager.begin();
      transaction = manager.getTransaction();
    } catch (NotSupportedException | SystemException e) {
      throw new SQLException("No JTA transaction could be begun", e);
    }
    Connection connection = enlisted.borrow();
    Transactions.beginsOn(() -> Optional.of(connection));
    if (definition.isolation().isPresent()) {
      connection.setTransactionIsolation(definition.isolation().getAsInt());
    }
    return connection;
  }

  /** The claim of a key ends transactions, before any of the application's code has joined one. */
  private void restart(boolean commit) throws SQLException {
    if (commit) {
      try {
        commitNow();
      } catch (RollbackException
          | HeuristicMixedException
          | HeuristicRollbackException
          | SystemException e) {
        connection();
        throw new SQLException("The JTA transaction may not have committed", e);
      }
    } else {
      rollbackNow();
    }
    connection();
  }

  @Override
  public boolean share(Connection guarded, Transactions.Checks checks) {
    this.checks = checks;
    return false;
  }

  @Override
  public Transactions.Outcome commit() {
    Transactions.Checks checks = requireNonNull(this.checks);
    try {
      checks.beforeCommit();
    } catch (SQLException | RuntimeException e) {
      return new Transactions.Outcome.RolledBack(e);
    }
    checks.beforeRelease(); // The pool takes the connection back inside the commit.
    try {
      commitNow();
      return Transactions.Outcome.COMMITTED;
    } catch (RollbackException e) {
      // A local resource reports any failed commit as a rollback, even one that got no answer.
      XAException ofResource = resourceError(e);
      return ofResource != null
          ? checks.afterError(ofResource)
          : new Transactions.Outcome.RolledBack(requireNonNullElse(e.getCause(), e));
    } catch (HeuristicMixedException
        | HeuristicRollbackException
        | SystemException
        | RuntimeException e) {
      return new Transactions.Outcome.Unknown(e);
    }
  }

  private static @Nullable XAException resourceError(RollbackException rollback) {
    for (Throwable suppressed : rollback.getSuppressed()) {
      if (suppressed instanceof XAException found) {
        return found;
      }
    }
    return rollback.getCause() instanceof XAException found ? found : null;
  }

  private void commitNow()
      throws RollbackException,
          HeuristicMixedException,
          HeuristicRollbackException,
          SystemException {
    letGo();
    manager.commit();
  }

  private void letGo() {
    if (transaction != null) {
      enlisted.releaseToEnd(transaction);
      transaction = null;
    }
  }

  @Override
  public void rollback() throws SQLException {
    if (checks != null) {
      checks.beforeRelease();
    }
    rollbackNow();
  }

  private void rollbackNow() throws SQLException {
    Transaction open = transaction;
    letGo();
    try {
      if (open != null && isOnThread(open)) {
        manager.rollback();
      } else if (open != null) {
        open.rollback();
      }
    } catch (SystemException e) {
      throw new SQLException("The JTA transaction did not roll back cleanly", e);
    }
  }

  @Override
  public void close() {
    enlisted.release();
  }
}
