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
import org.springframework.transaction.support.DefaultTransactionStatus;

/**
 * Lets a call's timeout reach the connection on which Spring is beginning. Spring shows it to
 * nobody else until it has begun, and on MySQL that takes a round trip.
 */
enum BeginListener implements TransactionExecutionListener {
  INSTANCE;

  /** The listeners are replaced by a copy, because other threads may be going through them. */
  static synchronized void addTo(PlatformTransactionManager manager) {
    if (manager instanceof ConfigurableTransactionManager configurable
        && !configurable.getTransactionExecutionListeners().contains(INSTANCE)) {
      var listeners = new ArrayList<>(configurable.getTransactionExecutionListeners());
      listeners.add(INSTANCE);
      configurable.setTransactionExecutionListeners(listeners);
    }
  }

  static boolean hasNoOther(ConfigurableTransactionManager manager) {
    var listeners = manager.getTransactionExecutionListeners();
    return listeners.size() == (listeners.contains(INSTANCE) ? 1 : 0);
  }

  @Override
  public void beforeBegin(TransactionExecution execution) {
    if (execution instanceof DefaultTransactionStatus status && status.isNewTransaction()) {
      Transactions.beginsOn(() -> connectionOf(status.getTransaction()));
    }
  }

  private static Optional<Connection> connectionOf(Object transaction) {
    if (transaction instanceof JdbcTransactionObjectSupport jdbc && jdbc.hasConnectionHolder()) {
      return Optional.of(jdbc.getConnectionHolder().getConnection());
    }
    return Entities.connectionOf(transaction);
  }
}
