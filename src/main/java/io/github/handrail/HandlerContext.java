package io.github.handrail;

import io.github.handrail.internal.tx.Session;
import io.github.handrail.internal.value.Checks;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What a handler has to work with during one call, or during one {@code afterCommit}. */
public interface HandlerContext {
  /** Returns who is calling. */
  RequestContext request();

  /**
   * Returns the call's connection, borrowing it on first use. It works on this thread alone, and
   * only until the call ends.
   *
   * <p>In a mutation or query it is in the call's transaction. Trying to end that transaction fails
   * the call, and so does a failed statement, even a caught one, unless a savepoint undoes it. In a
   * hook or a non-transactional handler it is in auto-commit mode, and closing it returns it to the
   * pool: the next call here borrows again. In a transaction, closing it does nothing.
   */
  Connection connection() throws SQLException;

  /**
   * Returns the value given to {@link Registry.Builder#env} for exactly this type.
   *
   * @throws MisuseException if there is none
   */
  <T> T env(Class<T> type);

  /**
   * Returns this call's cancellation, which fires when the caller's does, for checking in long
   * loops. Firing it stops no other call that shares the caller's. It does not reflect the timeout,
   * and a hook's never fires.
   */
  Cancellation cancellation();

  /** Returns the time left, never negative, or empty if the call has no timeout. */
  Optional<Duration> remaining();

  /** Returns this call's random id. Its retries and its hook share it. */
  UUID callId();

  /** Returns the idempotency key that this call was given. */
  Optional<String> idempotencyKey();

  /**
   * Tells whether this call repeats one that succeeded under the same idempotency key. The
   * interceptors and {@code authorize} then run only to decide whether the caller may see the
   * stored answer: what they write is undone, and {@code execute} does not run. Asking claims the
   * key, so it may wait for a duplicate.
   */
  default boolean replaying() {
    return false;
  }

  /**
   * Returns an id that is the same in every run with this idempotency key, caller and input, and
   * differs otherwise. Give it to another service as that one's idempotency key. Without a key it
   * is {@link #callId()}.
   */
  default UUID operationId() {
    return callId();
  }

  /**
   * Returns the options for one step of a {@linkplain HandlerOptions#withResume resumable} command.
   * They hold a key made from {@link #operationId()} and the name, so a step that has finished is
   * replayed when the command runs again.
   *
   * @param name differs for each step of the command, and has at most 200 characters
   */
  default CallOptions step(String name) {
    return CallOptions.defaults()
        .withIdempotencyKey(operationId() + "/" + Checks.notBlank(name, "name"));
  }

  /**
   * Queues a write whose row count the handler does not need, such as an insert or an audit row.
   * Queued writes run in order, before the next statement on the connection or in one round trip
   * with the commit, so the handler reads what it wrote. They pass the same checks as {@link
   * #connection()}, and share the handler's fate. An error surfaces when they are sent: from the
   * next statement, or as the call's failure. Outside a transaction the write runs at once.
   *
   * @param parameters bound to the {@code ?} marks with {@code setObject}; one that could change,
   *     such as a stream, makes the write run at once
   */
  default void queueWrite(String sql, @Nullable Object... parameters) throws SQLException {
    Session direct = this::connection;
    direct.queueWrite(sql, parameters);
  }
}
