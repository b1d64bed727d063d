package io.github.handrail.spring;

import static java.util.Objects.requireNonNull;

import io.github.handrail.MisuseException;
import io.github.handrail.Transactions;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Date;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.ResourceTransactionManager;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * A call's part in a Spring transaction. While the handler runs, Spring's JDBC code and Hibernate
 * find the guarded connection in place of the manager's own.
 */
abstract class SpringHandle implements Transactions.Part {
  final PlatformTransactionManager manager;
  final DataSource dataSource;
  final TransactionStatus status;
  final Transactions.Definition definition;
  final ConnectionHolder original;
  final Entities entities;
  Transactions.@Nullable Checks checks;
  private @Nullable ConnectionHolder shared;
  private @Nullable Connection entitiesGuard;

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
    entities = Entities.of(manager, this::flushEntities);
  }

  /** Any other manager has a persistence context. */
  static boolean isPlainJdbc(PlatformTransactionManager manager) {
    return manager instanceof ResourceTransactionManager local
        && local.getResourceFactory() instanceof DataSource;
  }

  @Override
  @SuppressWarnings("JavaUtilDate") // Spring's type.
  public final boolean share(Connection guarded, Transactions.Checks checks) {
    this.checks = checks;
    var holder = new ConnectionHolder(guarded, true);
    holder.setSynchronizedWithTransaction(true);
    // The guard enforces the call's own timeout, and more exactly.
    Date deadline = original.getDeadline();
    if (deadline != null && definition.timeout().isEmpty()) {
      holder.setTimeoutInMillis(deadline.getTime() - System.currentTimeMillis());
    }
    bind(holder);
    shared = holder;
    entitiesGuard = entities.replaceConnection(original.getConnection(), guarded) ? guarded : null;
    return entitiesGuard != null || isPlainJdbc(manager);
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public final boolean isCurrent() {
    return shared != null && TransactionSynchronizationManager.getResource(dataSource) == shared;
  }

  /**
   * A savepoint undoes the reason for a rollback-only mark, but JPA's mark cannot be taken back.
   * Nor can a synchronization, such as a published event's, which would fire for a write that was
   * never committed.
   */
  @Override
  public final Transactions.Checkpoint checkpoint(boolean readOnly) {
    boolean plain = isPlainJdbc(manager);
    if (!readOnly && entities.isFlushing()) {
      throw new MisuseException(
          "A mutation was called during a flush, as from an entity listener, where its entities"
              + " might never be saved. Call it from the code that changes the entity.");
    } else if (!plain) {
      checkNotMarked();
      flushEntities(); // The caller's delayed writes must land before the savepoint.
    }
    Entities.Snapshot before = entities.snapshot(readOnly);
    ConnectionHolder unmarked = shared == null || shared.isRollbackOnly() ? null : shared;
    Runnable resumeWrites = readOnly ? entities.holdBackWrites() : () -> {};
    boolean ofWholePart = shared == null;
    int callbacks = callbacks();
    return new Transactions.Checkpoint() {
      @Override
      public boolean rewind() {
        if (unmarked != null) {
          unmarked.resetRollbackOnly();
        }
        return (readOnly || callbacks() == callbacks)
            && (plain || !status.isRollbackOnly())
            && before.rewind();
      }

      @Override
      public boolean isUnchanged() {
        return before.isUnchanged();
      }

      @Override
      public boolean agreesWithDatabase() {
        if (ofWholePart) {
          unguardEntities(); // The guard has ended with the call.
        }
        return before.agreesWithDatabase();
      }

      @Override
      public void release() {
        resumeWrites.run();
      }
    };
  }

  @Override
  public final void flush() {
    checkNotMarked();
    // A query's flush would only send what has to be undone.
    if (!definition.readOnly()) {
      flushEntities();
    }
  }

  /** Comes before a flush, which after a swallowed error would fail for a less telling reason. */
  final void checkNotMarked() {
    if (status.isRollbackOnly() || (shared != null && shared.isRollbackOnly())) {
      throw new MisuseException(
          "The transaction of "
              + definition.handler()
              + " is marked rollback-only: JPA or a @Transactional method threw, and the exception"
              + " was caught. Let it propagate, or return a failure.");
    }
  }

  private void flushEntities() {
    if (!TransactionSynchronizationManager.isCurrentTransactionReadOnly()
        && !entities.isFlushing()) {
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
      unguardEntities();
    }
  }

  private void unguardEntities() {
    Connection guarded = entitiesGuard;
    entitiesGuard = null;
    if (guarded != null && !entities.replaceConnection(guarded, original.getConnection())) {
      // The handler made Hibernate close the guard, so nothing else would release the connection.
      Transactions.discard(
          dataSource, original.getConnection(), new SQLException("Hibernate let it go"));
    }
  }

  private void bind(ConnectionHolder holder) {
    TransactionSynchronizationManager.unbindResourceIfPossible(dataSource);
    TransactionSynchronizationManager.bindResource(dataSource, holder);
  }
}
