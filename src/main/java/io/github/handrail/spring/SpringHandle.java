package io.github.handrail.spring;

import static java.util.Objects.requireNonNull;

import io.github.handrail.MisuseException;
import io.github.handrail.Transactions;
import java.sql.Connection;
import java.util.Date;
import java.util.function.BooleanSupplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.ResourceTransactionManager;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * A call's part in a Spring transaction. While the handler runs, Spring's JDBC code finds the
 * guarded connection in place of the manager's own.
 */
abstract class SpringHandle implements Transactions.Handle {
  final PlatformTransactionManager manager;
  final DataSource dataSource;
  final TransactionStatus status;
  final Transactions.Definition definition;
  final ConnectionHolder original;
  private @Nullable ConnectionHolder shared;

  SpringHandle(
      PlatformTransactionManager manager,
      DataSource dataSource,
      TransactionStatus status,
      Transactions.Definition definition) {
    this.manager = manager;
    this.dataSource = dataSource;
    this.status = status;
    this.definition = definition;
    original =
        (ConnectionHolder)
            requireNonNull(TransactionSynchronizationManager.getResource(dataSource));
  }

  /** Any other manager has a persistence context, whose statements bypass the guard. */
  static boolean isPlainJdbc(PlatformTransactionManager manager) {
    return manager instanceof ResourceTransactionManager local
        && local.getResourceFactory() instanceof DataSource;
  }

  @Override
  @SuppressWarnings("JavaUtilDate") // Spring's type.
  public final boolean share(Connection guarded) {
    var holder = new ConnectionHolder(guarded, true);
    holder.setSynchronizedWithTransaction(true);
    // The guard enforces the call's own timeout, and more exactly.
    Date deadline = original.getDeadline();
    if (deadline != null && definition.timeout().isEmpty()) {
      holder.setTimeoutInMillis(deadline.getTime() - System.currentTimeMillis());
    }
    bind(holder);
    shared = holder;
    return isPlainJdbc(manager);
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public final boolean isCurrent() {
    return shared != null && TransactionSynchronizationManager.getResource(dataSource) == shared;
  }

  @Override
  public final @Nullable BooleanSupplier mark(boolean readOnly) {
    if (isPlainJdbc(manager)) {
      return markJdbc(readOnly);
    } else if (!readOnly) {
      return null; // No savepoint rewinds a persistence context.
    }
    // The caller's delayed writes must land before the savepoint, and any of the query's after it.
    flush();
    return () -> {
      flush();
      return true;
    };
  }

  /**
   * A savepoint undoes the reason for a rollback-only mark. It cannot take back a synchronization,
   * such as a published event's, which would fire for a write that was never committed.
   */
  private BooleanSupplier markJdbc(boolean readOnly) {
    ConnectionHolder holder = requireNonNull(shared);
    boolean wasRollbackOnly = holder.isRollbackOnly();
    int callbacks = callbacks();
    return () -> {
      if (!wasRollbackOnly) {
        holder.resetRollbackOnly();
      }
      return readOnly || callbacks() == callbacks;
    };
  }

  @Override
  public final void flush() {
    // First, because a flush after a swallowed error would fail for a less telling reason.
    if (status.isRollbackOnly() || (shared != null && shared.isRollbackOnly())) {
      throw new MisuseException(
          "The transaction of "
              + definition.handler()
              + " is marked rollback-only: JPA or a @Transactional method threw, and the exception"
              + " was caught. Let it propagate, or return a failure.");
    }
    sendDelayedWrites();
  }

  final void sendDelayedWrites() {
    if (!TransactionSynchronizationManager.isCurrentTransactionReadOnly()) {
      status.flush();
    }
  }

  static int callbacks() {
    return TransactionSynchronizationManager.getSynchronizations().size();
  }

  /** Gives Spring its own connection back. */
  final void unshare() {
    if (shared != null) {
      shared = null;
      bind(original);
    }
  }

  private void bind(ConnectionHolder holder) {
    TransactionSynchronizationManager.unbindResourceIfPossible(dataSource);
    TransactionSynchronizationManager.bindResource(dataSource, holder);
  }
}
