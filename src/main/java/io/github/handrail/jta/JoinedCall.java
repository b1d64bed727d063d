package io.github.handrail.jta;

import io.github.handrail.MisuseException;
import io.github.handrail.Transactions;
import jakarta.transaction.RollbackException;
import jakarta.transaction.SystemException;
import jakarta.transaction.Transaction;
import jakarta.transaction.TransactionManager;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** A call's part in a JTA transaction that the application began. */
final class JoinedCall extends JtaPart implements Transactions.Joining {
  private final Transaction transaction;
  private final Transactions.Definition definition;
  private final Map<Completion.Key, Completion> completions;
  private final Enlisted own;

  /** A mutation uses its connection, which the follower needs after the call. */
  private @Nullable Completion completion;

  JoinedCall(
      TransactionManager manager,
      Transaction transaction,
      DataSource dataSource,
      Transactions.Definition definition,
      Map<Completion.Key, Completion> completions) {
    super(manager);
    this.transaction = transaction;
    this.definition = definition;
    this.completions = completions;
    own =
        new Enlisted(
            dataSource,
            commit -> {
              throw new SQLException("Only the application can end its JTA transaction");
            });
  }

  @Override
  Transaction transaction() {
    return transaction;
  }

  @Override
  public Transactions.Follower follower(Object registry, Supplier<Transactions.Follower> maker) {
    if (completion != null) {
      return completion.follower;
    }
    var key = new Completion.Key(transaction, registry);
    Completion found = completions.get(key);
    if (found == null) {
      found = new Completion(maker.get(), own, ended -> completions.remove(key, ended));
      completions.put(key, found);
      try {
        transaction.registerSynchronization(found);
      } catch (RollbackException | SystemException | IllegalStateException e) {
        found.end(false);
        throw new MisuseException(
            definition.handler()
                + " was called while its caller's JTA transaction was ending, too late to join."
                + " Call it before the commit.");
      }
    }
    completion = found;
    return found.follower;
  }

  @Override
  public Connection connection() throws SQLException {
    return completion != null ? completion.enter() : own.borrow();
  }

  /** A query that counts as unguarded is rolled back to its savepoint, and here there is none. */
  @Override
  public boolean share(Connection guarded, Transactions.Checks checks) {
    return definition.readOnly();
  }

  @Override
  public void setRollbackOnly() {
    try {
      transaction.setRollbackOnly();
    } catch (IllegalStateException ended) {
      // The manager has rolled it back already.
    } catch (SystemException e) {
      throw new IllegalStateException("The JTA transaction could not be marked rollback-only", e);
    }
  }

  @Override
  public void close() {
    if (completion != null) {
      completion.exit();
    }
    if (definition.readOnly()) {
      own.release();
    }
  }
}
