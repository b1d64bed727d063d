package io.github.handrail.jta;

import io.github.handrail.MisuseException;
import io.github.handrail.Transactions;
import jakarta.transaction.Status;
import jakarta.transaction.SystemException;
import jakarta.transaction.Transaction;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.SQLTransientConnectionException;
import java.sql.Savepoint;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * A connection in a JTA transaction. Such a connection refuses to commit, roll back or use
 * savepoints, and a pool may destroy it for the attempt. So {@link #view} answers those calls.
 */
final class Enlisted implements InvocationHandler {
  /** Ends the transaction and begins the next, as {@code commit} and {@code rollback} would. */
  interface Restart {
    void run(boolean commit) throws SQLException;
  }

  /** What Handrail takes for the connection. It stays the same across a restart. */
  final Connection view;

  private final DataSource pool;
  private final Restart restart;
  private volatile @Nullable Connection pooled; // A manager's timeout comes on another thread.
  private volatile @Nullable Ending ending;

  /** What it was lent with, once a call's timeout has changed it. Not every pool resets it. */
  private volatile @Nullable Integer networkTimeout;

  /** The driver's connection, after its handle was closed for the end of this transaction. */
  private record Ending(Connection driver, Transaction transaction) {
    /** After that, the pool may have lent it to someone else. */
    boolean isUnderWay() throws SystemException {
      return switch (transaction.getStatus()) {
        case Status.STATUS_COMMITTED,
            Status.STATUS_ROLLEDBACK,
            Status.STATUS_UNKNOWN,
            Status.STATUS_NO_TRANSACTION ->
            false;
        default -> true;
      };
    }
  }

  Enlisted(DataSource pool, Restart restart) {
    this.pool = pool;
    this.restart = restart;
    view =
        (Connection)
            Proxy.newProxyInstance(
                Enlisted.class.getClassLoader(), new Class<?>[] {Connection.class}, this);
  }

  /** Borrows a connection for the thread's transaction, unless it has one. */
  Connection borrow() throws SQLException {
    if (pooled == null) {
      Connection borrowed;
      try {
        borrowed = pool.getConnection();
      } catch (SQLException e) {
        throw new SQLTransientConnectionException("No connection was lent", "08001", e);
      }
      pooled = borrowed;
      if (borrowed.getAutoCommit()) {
        throw new MisuseException(
            "The data source does not enlist its connections in JTA, so each statement would"
                + " commit by itself. Give JtaTransactions one that does.");
      }
    }
    return view;
  }

  /** Closes the handle. The pool keeps the connection itself until the transaction has ended. */
  void release() {
    Connection held = pooled;
    Integer original = networkTimeout;
    pooled = null;
    networkTimeout = null;
    try (held) {
      if (held != null && original != null) {
        held.setNetworkTimeout(Runnable::run, original);
      }
    } catch (SQLException e) {
      // A broken connection shows when the transaction ends.
    }
  }

  /** Closes the handle, but lets a timeout still abort the connection while the manager waits. */
  void releaseToEnd(Transaction transaction) {
    Connection held = pooled;
    try {
      ending = held == null ? null : new Ending(held.unwrap(Connection.class), transaction);
    } catch (SQLException closed) {
      ending = null;
    }
    release();
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments)
      throws Throwable {
    switch (method.getName()) {
      case "equals" -> {
        return arguments != null && proxy == arguments[0];
      }
      case "hashCode", "toString" -> {
        return method.invoke(this);
      }
      case "setSavepoint" -> {
        return new Unusable();
      }
      case "releaseSavepoint" -> {}
      case "commit" -> restart.run(true);
      case "rollback" -> {
        if (arguments != null) {
          throw noSavepoints();
        }
        restart.run(false);
      }
      case "close" -> discard();
      default -> {
        return forward(method, arguments);
      }
    }
    return null;
  }

  private @Nullable Object forward(Method method, Object @Nullable [] arguments) throws Throwable {
    Connection held = pooled;
    Ending last = ending;
    // An abort starts by unwrapping.
    if (held == null && last != null && method.getName().equals("unwrap") && last.isUnderWay()) {
      held = last.driver;
    }
    if (held == null) {
      throw new SQLException("The JTA transaction has ended", "08003");
    }
    if (networkTimeout == null && method.getName().equals("setNetworkTimeout")) {
      networkTimeout = held.getNetworkTimeout();
    }
    try {
      return method.invoke(held, arguments);
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }

  /** Handrail closes an owner's connection only to take it out of service. */
  private void discard() {
    Connection held = pooled;
    pooled = null;
    if (held != null) {
      Transactions.discard(pool, held, new SQLException("The connection is unfit"));
    }
  }

  private static SQLException noSavepoints() {
    return new SQLFeatureNotSupportedException(
        "A JTA transaction cannot roll back to a savepoint. Let the whole call fail.");
  }

  /** Setting a savepoint is harmless, and only going back to it is refused. */
  private static final class Unusable implements Savepoint {
    @Override
    public int getSavepointId() throws SQLException {
      throw noSavepoints();
    }

    @Override
    public String getSavepointName() throws SQLException {
      throw noSavepoints();
    }
  }
}
