package io.github.handrail.jta;

import static java.util.Objects.requireNonNull;

import io.github.handrail.MisuseException;
import io.github.handrail.Transactions;
import jakarta.transaction.Status;
import jakarta.transaction.SystemException;
import jakarta.transaction.TransactionManager;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import javax.sql.DataSource;

/**
 * Lets a JTA manager own each call's transaction, so that JPA and {@code Transactional} beans join
 * it.
 *
 * <p>A call inside the application's own transaction joins it. Its success is provisional, and its
 * hook waits for the application's commit. JTA has no savepoints, so the failure of a joined or
 * nested call marks the whole transaction rollback-only.
 */
public final class JtaTransactions implements Transactions {
  private final TransactionManager manager;
  private final DataSource dataSource;
  private final Map<Completion.Key, Completion> completions = new ConcurrentHashMap<>();

  private JtaTransactions(TransactionManager manager, DataSource dataSource) {
    this.manager = requireNonNull(manager, "transactionManager");
    this.dataSource = requireNonNull(dataSource, "dataSource");
  }

  /**
   * Returns transactions for {@link io.github.handrail.Registry.Builder#transactions}.
   *
   * @param dataSource a pool that enlists its connections in the manager's transactions; give it to
   *     the registry's builder too
   */
  public static JtaTransactions of(TransactionManager transactionManager, DataSource dataSource) {
    return new JtaTransactions(transactionManager, dataSource);
  }

  @Override
  public Optional<Joining> join(Definition definition) {
    try {
      return manager.getStatus() == Status.STATUS_ACTIVE
          ? Optional.of(
              new JoinedCall(
                  manager, manager.getTransaction(), dataSource, definition, completions))
          : Optional.empty();
    } catch (SystemException e) {
      return Optional.empty(); // begin asks again, and reports it.
    }
  }

  @Override
  public Handle begin(Definition definition) throws SQLException {
    int status;
    try {
      status = manager.getStatus();
    } catch (SystemException e) {
      throw new SQLException("The transaction manager failed", e);
    }
    if (status == Status.STATUS_NO_TRANSACTION) {
      return new OwnTransaction(manager, dataSource, definition);
    }
    throw new MisuseException(
        definition.handler()
            + (status == Status.STATUS_ACTIVE
                ? " needs a transaction of its own, and was called inside a JTA transaction."
                : " was called inside a JTA transaction that has ended or can only roll back.")
            + " Call it outside, or suspend that with @Transactional(NOT_SUPPORTED).");
  }
}
