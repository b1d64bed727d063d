package io.github.handrail.spring;

import io.github.handrail.MisuseException;
import io.github.handrail.Transactions;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.DefaultTransactionDefinition;

/** A query in someone else's transaction: it sees that work, and a savepoint undoes its own. */
final class JoinedQuery extends SpringHandle {
  private @Nullable Savepoint start;

  JoinedQuery(
      PlatformTransactionManager manager,
      DataSource dataSource,
      Transactions.Definition definition) {
    super(manager, dataSource, manager.getTransaction(mandatory()), definition);
  }

  private static TransactionDefinition mandatory() {
    var joining = new DefaultTransactionDefinition(TransactionDefinition.PROPAGATION_MANDATORY);
    joining.setReadOnly(true);
    return joining;
  }

  @Override
  public Connection connection() throws SQLException {
    Connection raw = original.getConnection();
    if (definition.isolation().isPresent()
        && definition.isolation().getAsInt() > raw.getTransactionIsolation()) {
      throw new MisuseException(
          definition.handler()
              + " needs a stronger isolation level than the Spring transaction that it was called"
              + " in. Set the isolation on the caller's @Transactional.");
    }
    // The caller's delayed writes must land before the savepoint, or it would undo them.
    sendDelayedWrites();
    start = raw.setSavepoint();
    return raw;
  }

  @Override
  public void commit() {
    throw new IllegalStateException("A query is never committed");
  }

  @Override
  public void rollback() throws SQLException {
    unshare();
    if (start == null) {
      return;
    }
    try {
      // The query's own must land after it, or the caller's commit would send them.
      if (!isPlainJdbc(manager)) {
        sendDelayedWrites();
      }
      Connection raw = original.getConnection();
      raw.rollback(start);
      raw.releaseSavepoint(start);
    } catch (Throwable e) {
      status.setRollbackOnly();
      throw e;
    }
  }

  /** Ends only this part in the transaction, passing on a rollback-only mark. */
  @Override
  public void close() {
    manager.commit(status);
  }
}
