package io.github.handrail.spring;

import io.github.handrail.MisuseException;
import io.github.handrail.Transactions;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionException;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** A call's part in a Spring transaction that the application began. */
final class JoinedCall extends SpringHandle implements Transactions.Joining {
  private JoinedCall(
      PlatformTransactionManager manager,
      DataSource dataSource,
      TransactionStatus status,
      Transactions.Definition definition) {
    super(manager, dataSource, status, definition);
  }

  /** Returns nothing if the thread's transaction is another manager's. */
  static Optional<Transactions.Joining> of(
      PlatformTransactionManager manager,
      DataSource dataSource,
      Transactions.Definition definition) {
    var mandatory = new DefaultTransactionDefinition(TransactionDefinition.PROPAGATION_MANDATORY);
    mandatory.setReadOnly(true); // A manager that validates lets this into any transaction.
    try {
      TransactionStatus status = manager.getTransaction(mandatory);
      return Optional.of(new JoinedCall(manager, dataSource, status, definition));
    } catch (TransactionException none) {
      return Optional.empty();
    }
  }

  @Override
  public Transactions.Follower follower(Object key, Supplier<Transactions.Follower> maker) {
    return Completion.follower(this, key, maker);
  }

  @Override
  public Connection connection() throws SQLException {
    Connection raw = original.getConnection();
    if (raw.getAutoCommit() || entities.hasFinished()) {
      throw tooLate(definition);
    } else if (definition.readOnly()) {
      return raw;
    } else if (TransactionSynchronizationManager.isCurrentTransactionReadOnly()) {
      throw new MisuseException(
          definition.handler()
              + " is a mutation and was called inside a read-only transaction, which may not save"
              + " its changes. Remove readOnly from the caller's @Transactional.");
    } else if (isBesideAnotherTransaction()) {
      throw new MisuseException(
          definition.handler()
              + " was called inside transactions on two data sources, and Spring does not tell"
              + " which of them commits. Call it before the second one is used.");
    }
    return raw;
  }

  static MisuseException tooLate(Transactions.Definition definition) {
    return new MisuseException(
        definition.handler()
            + " was called while a finished Spring transaction was still bound to the thread, as"
            + " in a @TransactionalEventListener. Call it from afterCommit, or give the caller"
            + " @Transactional(propagation = NOT_SUPPORTED).");
  }

  /** Spring has one list of synchronizations for a thread, that of the innermost transaction. */
  @SuppressWarnings("ReferenceEquality")
  private boolean isBesideAnotherTransaction() throws SQLException {
    for (Object resource : TransactionSynchronizationManager.getResourceMap().values()) {
      if (resource instanceof ConnectionHolder other
          && other != original
          && other.getConnectionHandle() != null
          && !other.getConnection().getAutoCommit()) {
        return true;
      }
    }
    return false;
  }

  @Override
  public void setRollbackOnly() {
    if (!status.isCompleted()) {
      status.setRollbackOnly();
      manager.rollback(status); // For a participant, this only marks the transaction.
    }
  }

  @Override
  public void close() {
    unshare();
  }
}
