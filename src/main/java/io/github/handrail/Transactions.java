package io.github.handrail;

import io.github.handrail.internal.jdbc.Eviction;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.BooleanSupplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * The seam for another transaction owner, such as Spring. The connection guard, savepoints and the
 * mapping of failures stay with Handrail.
 */
@FunctionalInterface
public interface Transactions {
  /**
   * Begins a new transaction on the calling thread.
   *
   * @throws MisuseException to refuse, with a message that the caller will see
   */
  Handle begin(Definition definition) throws SQLException;

  /**
   * Takes a connection whose rollback failed out of service, so that nobody can commit its work. An
   * owner calls this before anything resets the connection. It never throws: further errors are
   * added to {@code reason} as suppressed.
   */
  static void discard(DataSource pool, Connection connection, Throwable reason) {
    Eviction.discard(pool, connection, reason);
  }

  /**
   * What an outermost call asks of its transaction.
   *
   * @param handler the handler's name
   * @param readOnly whether this is a query, which is never committed
   * @param isolation a {@link Connection} constant, or empty for the connection's default
   * @param timeout the time left, or empty for no limit
   * @param held an auto-commit connection that a hook or non-transactional handler holds on this
   *     thread. An owner that can should use it, unclosed, because threads that each wait for a
   *     second connection can empty a pool
   */
  record Definition(
      String handler,
      boolean readOnly,
      OptionalInt isolation,
      Optional<Duration> timeout,
      Optional<Connection> held) {}

  /**
   * One transaction, used on one thread. It gets {@code flush} and {@code commit}, or {@code
   * rollback}, and then always {@code close}. A failed flush or commit is followed by a rollback.
   */
  interface Handle {
    /** Returns the transaction's connection. Called once, right after it begins. */
    Connection connection() throws SQLException;

    /**
     * Offers the guarded form of {@link #connection()}. Statements that the owner routes through it
     * get the guard's checks, the timeout and cancellation. It stops working after the flush.
     *
     * @return true if every statement will go through it, which saves a probe before the commit
     */
    default boolean share(Connection guarded) {
      return false;
    }

    /**
     * Called as a nested call begins, before its savepoint.
     *
     * @return what to run just before a rollback to that savepoint, to undo what the owner holds in
     *     memory. If that returns false or throws, or if this returns null because no savepoint
     *     could undo the call, the nested call's failure is the outermost call's too
     */
    default @Nullable BooleanSupplier mark(boolean readOnly) {
      return () -> true;
    }

    /**
     * Tells whether the thread's work goes to this transaction now. While it does not, because the
     * owner has suspended it or is ending it, a handler that is called is not nested in it.
     */
    default boolean isCurrent() {
      return true;
    }

    /** Sends any delayed writes, and throws if the owner knows that it cannot commit. */
    default void flush() throws SQLException {}

    /**
     * Commits. A throw means that the outcome is unknown, unless its cause chain has a constraint
     * error, a serialization error, or SQLSTATE 40000 to say that the transaction was rolled back.
     */
    void commit() throws SQLException;

    /** Rolls back. If that fails, the owner must {@link #discard} the connection. */
    void rollback() throws SQLException;

    /** Releases the connection. A throw is logged and changes no result. */
    void close() throws SQLException;
  }
}
