package io.github.handrail.spring;

import io.github.handrail.Transactions;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.Optional;
import org.springframework.jdbc.datasource.JdbcTransactionObjectSupport;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Sees two moments that a synchronization misses. One is the begin, where a call's timeout must
 * reach the connection. The other is after the {@code beforeCompletion} callbacks: Spring commits
 * even if a statement in one of those has failed, which on PostgreSQL saves nothing.
 */
enum ManagerListener implements TransactionExecutionListener {
  INSTANCE;

  /** A synchronization that checks the transaction once all the others have had their turn. */
  interface LastCheck extends TransactionSynchronization {
    /**
     * A throw makes Spring roll back.
     *
     * @param last the last synchronization in Spring's order
     */
    void checkAfter(TransactionSynchronization last);
  }

  /** The listeners are replaced by a copy, because other threads may be going through them. */
  static synchronized void addTo(PlatformTransactionManager manager) {
    if (manager instanceof ConfigurableTransactionManager configurable && !isOn(manager)) {
      var listeners = new ArrayList<>(configurable.getTransactionExecutionListeners());
      listeners.add(INSTANCE);
      configurable.setTransactionExecutionListeners(listeners);
    }
  }

  static boolean isOn(TransactionManager manager) {
    return manager instanceof ConfigurableTransactionManager configurable
        && configurable.getTransactionExecutionListeners().contains(INSTANCE);
  }

  static boolean hasNoOther(ConfigurableTransactionManager manager) {
    return manager.getTransactionExecutionListeners().size() == (isOn(manager) ? 1 : 0);
  }

  @Override
  public void beforeBegin(TransactionExecution execution) {
    if (execution instanceof DefaultTransactionStatus status && status.isNewTransaction()) {
      Transactions.beginsOn(() -> connectionOf(status.getTransaction()));
    }
  }

  @Override
  public void beforeCommit(TransactionExecution execution) {
    if (execution.isNewTransaction()
        && TransactionSynchronizationManager.isSynchronizationActive()) {
      var all = TransactionSynchronizationManager.getSynchronizations();
      for (TransactionSynchronization each : all) {
        if (each instanceof LastCheck check) {
          check.checkAfter(all.get(all.size() - 1));
        }
      }
    }
  }

  private static Optional<Connection> connectionOf(Object transaction) {
    if (transaction instanceof JdbcTransactionObjectSupport jdbc && jdbc.hasConnectionHolder()) {
      return Optional.of(jdbc.getConnectionHolder().getConnection());
    }
    return Entities.connectionOf(transaction);
  }
}
