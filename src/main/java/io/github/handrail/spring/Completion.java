package io.github.handrail.spring;

import io.github.handrail.Transactions;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Tells a follower what becomes of a Spring transaction that calls have joined. */
final class Completion implements ManagerListener.LastCheck {
  private final DataSource dataSource;
  private final ConnectionHolder holder;
  private final Object key;
  private final Transactions.Follower follower;

  /** The synchronization in whose turn the follower looks at the transaction. */
  private TransactionSynchronization checker = this;

  private boolean ending;
  private boolean committed;

  private Completion(JoinedCall first, Object key, Transactions.Follower follower) {
    this.dataSource = first.dataSource;
    this.holder = first.original;
    this.key = key;
    this.follower = follower;
  }

  /** The synchronizations are searched, since Spring suspends them along with their transaction. */
  static Transactions.Follower follower(
      JoinedCall call, Object key, Supplier<Transactions.Follower> maker) {
    for (var each : TransactionSynchronizationManager.getSynchronizations()) {
      if (each instanceof Completion found && found.key.equals(key) && !found.ending) {
        return found.follower;
      }
    }
    var made = new Completion(call, key, maker.get());
    TransactionSynchronizationManager.registerSynchronization(made);
    call.entities.onCommit(() -> made.committed = true);
    return made.follower;
  }

  @Override
  public void savepoint(Object savepoint) {
    follower.savepoint(savepoint);
  }

  @Override
  public void savepointRollback(Object savepoint) {
    follower.rollbackTo(savepoint);
  }

  /** Moves the check behind the callbacks that came after the first call, so that one is enough. */
  @Override
  public void beforeCommit(boolean readOnly) {
    checker =
        new TransactionSynchronization() {
          @Override
          public void beforeCompletion() {
            beforeEnd();
          }
        };
    TransactionSynchronizationManager.registerSynchronization(checker);
  }

  /** The check stays here in a rollback, and if the first call came from a callback. */
  @Override
  public void beforeCompletion() {
    if (checker.equals(this)) {
      beforeEnd();
    }
  }

  @Override
  public void checkAfter(TransactionSynchronization last) {
    if (!ending || !checker.equals(last)) {
      beforeEnd();
    }
  }

  private void beforeEnd() {
    ending = true;
    follower.beforeEnd();
  }

  @Override
  public void afterCompletion(int status) {
    try {
      if (status == STATUS_COMMITTED) {
        committed = ending || commitLateCalls();
      }
    } finally {
      follower.afterEnd(committed);
    }
  }

  /**
   * To a call from {@code afterCommit}, a JDBC transaction looks as if it were still open. Nothing
   * else would commit that call's work, or only by chance.
   */
  private boolean commitLateCalls() {
    Connection connection = holder.getConnection();
    follower.beforeEnd();
    try {
      if (!connection.getAutoCommit()) {
        connection.commit();
      }
      return true;
    } catch (SQLException e) {
      Transactions.discard(dataSource, connection, e);
      return false;
    }
  }
}
