package io.github.handrail.spring;

import static java.util.Objects.requireNonNull;

import io.github.handrail.MisuseException;
import io.github.handrail.Transactions;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.Optional;
import javax.sql.DataSource;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.CannotCreateTransactionException;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Lets Spring own each call's transaction, so that {@code JdbcTemplate}, JPA and {@code
 * Transactional} beans join it.
 *
 * <p>A call inside the application's own transaction joins it. Its success is provisional, and its
 * hook waits for the application's commit.
 */
public final class SpringTransactions implements Transactions {
  private final PlatformTransactionManager manager;
  private final DataSource dataSource;

  private SpringTransactions(PlatformTransactionManager manager, DataSource dataSource) {
    this.manager = requireNonNull(manager, "manager");
    this.dataSource = requireNonNull(dataSource, "dataSource");
    ManagerListener.addTo(manager);
  }

  /**
   * Returns transactions for {@link io.github.handrail.Registry.Builder#transactions}.
   *
   * @param manager a JDBC or JPA transaction manager. It gets a listener, through which a call
   *     watches the begin and the commit
   * @param dataSource the manager's data source; give it to the registry's builder too
   */
  public static SpringTransactions of(PlatformTransactionManager manager, DataSource dataSource) {
    return new SpringTransactions(manager, dataSource);
  }

  @Override
  public Optional<Joining> join(Definition definition) {
    return isBound() && TransactionSynchronizationManager.isSynchronizationActive()
        ? JoinedCall.of(manager, dataSource, definition)
        : Optional.empty();
  }

  private boolean isBound() {
    return TransactionSynchronizationManager.isActualTransactionActive()
        && TransactionSynchronizationManager.hasResource(dataSource);
  }

  @Override
  public Handle begin(Definition definition) throws SQLException {
    if (isBound() && !TransactionSynchronizationManager.isSynchronizationActive()) {
      throw JoinedCall.tooLate(definition);
    } else if (join(definition).isEmpty()) {
      return own(definition);
    }
    throw new MisuseException(
        definition.handler()
            + " is a mutation and was called inside a Spring transaction, where its success would"
            + " not be a commit. Remove @Transactional from the caller, make the caller a handler,"
            + " or suspend the transaction with @Transactional(propagation = NOT_SUPPORTED).");
  }

  private Handle own(Definition definition) throws SQLException {
    // A JDBC manager begins on the connection that it finds bound, and leaves it bound.
    boolean lends =
        definition.held().isPresent()
            && SpringHandle.isPlainJdbc(manager)
            && !TransactionSynchronizationManager.hasResource(dataSource);
    if (lends) {
      TransactionSynchronizationManager.bindResource(
          dataSource, new ConnectionHolder(definition.held().get()));
    }
    Runnable unbind =
        lends
            ? () -> TransactionSynchronizationManager.unbindResourceIfPossible(dataSource)
            : () -> {};
    try {
      return new OwnTransaction(manager, dataSource, start(definition), definition, unbind);
    } catch (Throwable e) {
      unbind.run();
      throw e;
    }
  }

  private TransactionStatus start(Definition definition) throws SQLException {
    var wanted = new DefaultTransactionDefinition();
    wanted.setName(definition.handler());
    wanted.setReadOnly(definition.readOnly());
    definition.isolation().ifPresent(wanted::setIsolationLevel);
    definition.timeout().ifPresent(left -> wanted.setTimeout(seconds(left)));
    TransactionStatus status;
    try {
      status = manager.getTransaction(wanted);
    } catch (CannotCreateTransactionException e) {
      if (e.contains(SQLException.class)) {
        throw new SQLTransientConnectionException("No transaction could be begun", "08001", e);
      }
      throw e;
    }
    if (status.isNewTransaction()
        && TransactionSynchronizationManager.isSynchronizationActive()
        && TransactionSynchronizationManager.hasResource(dataSource)) {
      return status;
    }
    manager.rollback(status);
    throw new MisuseException(
        "The transaction manager does not expose a connection of this data source. Use a JDBC or"
            + " JPA manager with synchronization on, and give SpringTransactions its data source.");
  }

  /** Rounds up and adds one, because Hibernate rounds down and would stop a statement early. */
  private static int seconds(Duration left) {
    return (int) Math.min(Integer.MAX_VALUE, left.toSeconds() + 2);
  }
}
