package io.github.handrail;

import io.github.handrail.internal.jdbc.Eviction;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Supplier;
import javax.sql.DataSource;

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
   * Returns a call's part in the transaction that someone else has open on the calling thread, or
   * nothing if the call is to {@link #begin} its own. It must not throw or take anything that needs
   * closing: a refusal belongs in {@link Part#connection}.
   */
  default Optional<Joining> join(Definition definition) {
    return Optional.empty();
  }

  /**
   * Takes a connection whose rollback failed out of service, so that nobody can commit its work. An
   * owner calls this before anything resets the connection. It never throws: further errors are
   * added to {@code reason} as suppressed.
   */
  static void discard(DataSource pool, Connection connection, Throwable reason) {
    Eviction.discard(pool, connection, reason);
  }

  /**
   * Says where to find the connection that {@link #begin} or {@link Part#connection} is setting up
   * on this thread. If the call must stop and the database stays silent, another thread asks for it
   * and aborts it. Does nothing outside those.
   *
   * @param connection gives nothing while there is none yet
   */
  static void beginsOn(Supplier<Optional<Connection>> connection) {
    Frame frame = Frame.current();
    if (frame != null && frame.session instanceof Transaction open) {
      open.beginsOn(connection);
    }
  }

  /**
   * What a call asks of its transaction.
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

  /** One call's use of a transaction, on one thread. */
  interface Part {
    /**
     * Returns the transaction's connection. Called before the methods below.
     *
     * @throws MisuseException to refuse the call
     */
    Connection connection() throws SQLException;

    /**
     * Offers the guarded form of {@link #connection()}. Statements that the owner routes through it
     * get the guard's checks, the timeout and cancellation. It stops working after the flush.
     *
     * @param checks to use while the transaction ends
     * @return true if every statement will go through it, which saves a probe before the commit
     */
    default boolean share(Connection guarded, Checks checks) {
      return false;
    }

    /**
     * Tells whether a savepoint can undo a nested call. If not, that call's failure is the
     * outermost call's too.
     */
    default boolean supportsSavepoint() {
      return true;
    }

    /** Called as a nested or joined call begins, just before its savepoint is set. */
    default Checkpoint checkpoint(boolean readOnly) {
      return Checkpoint.NOTHING_TO_UNDO;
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

    /** Ends this use. A throw is logged and changes no result. */
    void close() throws SQLException;
  }

  /**
   * A transaction that was begun for one call. It gets {@code flush} and {@code commit}, or {@code
   * endUnchanged}, or {@code rollback}, and then always {@code close}, which releases the
   * connection. A failed flush or commit is followed by a rollback.
   */
  interface Handle extends Part {
    /**
     * Tells, after the flush, whether committing takes nothing but the connection's own commit. If
     * so, that may be sent as SQL together with the last writes. {@link #commit} then finds nothing
     * open, and changes no result.
     */
    default boolean needsOnlyTheConnectionsCommit() {
      return false;
    }

    /** Commits. A throw is judged by {@link Checks#afterError}. */
    Outcome commit() throws SQLException;

    /**
     * Ends a query or a replay, in place of {@link #rollback}. It must commit no write, but may let
     * the owner's framework see a normal end.
     */
    default void endUnchanged() throws SQLException {
      rollback();
    }

    /** Rolls back. If that fails, the owner must {@link #discard} the connection. */
    void rollback() throws SQLException;
  }

  /**
   * A call's part in a transaction that someone else began, and that Handrail never ends. Its
   * connection must take savepoints.
   */
  interface Joining extends Part {
    /**
     * Returns the transaction's follower for {@code key}, and makes one if it has none. The owner
     * must tell it how the transaction ends. A mutation calls this before anything else.
     */
    Follower follower(Object key, Supplier<Follower> maker);

    /** Keeps the transaction from committing, because a failed call could not be undone. */
    void setRollbackOnly();
  }

  /** Holds back the hooks of joined calls until their transaction has ended. Never throws. */
  interface Follower {
    /** The application has set a savepoint. */
    void savepoint(Object savepoint);

    /** The application rolls back to a savepoint, which may be older than this follower. */
    void rollbackTo(Object savepoint);

    /**
     * Finds out what the transaction still holds. Call it as late as possible before a commit:
     * without it, no hook runs.
     */
    void beforeEnd();

    /** Starts the hooks or drops them. Call it once, before the connection is released. */
    void afterEnd(boolean committed);
  }

  /** What an owner holds in memory as a nested or joined call starts: callbacks or entities. */
  @FunctionalInterface
  interface Checkpoint {
    /** For an owner that holds nothing. */
    Checkpoint NOTHING_TO_UNDO = () -> true;

    /** For an owner that cannot go back. */
    Checkpoint CANNOT_UNDO = () -> false;

    /**
     * Goes back, just before the rollback to the call's savepoint. If this returns false or throws,
     * the whole transaction can only roll back.
     */
    boolean rewind();

    /** Tells whether the owner holds no change that was made since. A query must leave none. */
    default boolean isUnchanged() {
      return true;
    }

    /**
     * Tells, after that rollback has undone a write, whether what the owner still holds agrees with
     * the database. If not, the whole transaction can only roll back.
     */
    default boolean agreesWithDatabase() {
      return true;
    }

    /** The call has ended, whichever way. */
    default void release() {}
  }

  /** What Handrail knows about the database, for an owner to use while it ends a transaction. */
  interface Checks {
    /** Announces that the owner will run statements which the guard does not see. */
    void expectUnguardedSql() throws SQLException;

    /** Throws if such statements have cost the transaction. Call it last before the commit. */
    void beforeCommit() throws SQLException;

    /**
     * Tells what a commit did that returned normally. Call it before the connection is released.
     */
    Outcome afterCommit();

    /**
     * Restores the connection, or discards it if it is unfit. Call it before it is released. Until
     * {@link Part#close}, a call that must stop may still unwrap and abort it, so it must refuse
     * that once the pool has it back.
     */
    void beforeRelease();

    /** Tells what a commit did, from what it threw. */
    Outcome afterError(Throwable thrown);
  }

  /** What became of a commit. */
  sealed interface Outcome {
    /** The one {@link Committed} that is needed. */
    Outcome COMMITTED = new Committed();

    /** The database committed. */
    record Committed() implements Outcome {}

    /**
     * Nothing was committed.
     *
     * @param cause why not; it becomes the call's failure
     */
    record RolledBack(Throwable cause) implements Outcome {}

    /**
     * The commit was sent, and may or may not have taken effect.
     *
     * @param cause what came instead of the answer
     */
    record Unknown(Throwable cause) implements Outcome {}
  }
}
