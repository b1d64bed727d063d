package io.github.handrail;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;

/** What a handler has to work with during one call, or during one {@code afterCommit}. */
public interface HandlerContext {
  /** Returns who is calling. */
  RequestContext request();

  /**
   * Returns the call's connection, borrowing it on first use. It works on this thread alone, and
   * only until the call ends. Closing it does nothing.
   *
   * <p>In a mutation or query it is in the call's transaction. Trying to end that transaction fails
   * the call, and so does a failed statement, even a caught one, unless a savepoint undoes it. In a
   * hook or a non-transactional handler it is in auto-commit mode.
   */
  Connection connection() throws SQLException;

  /**
   * Returns the value given to {@link Registry.Builder#env} for exactly this type.
   *
   * @throws MisuseException if there is none
   */
  <T> T env(Class<T> type);

  /**
   * Returns the caller's cancellation, for checking in long loops. It does not reflect the timeout,
   * and a hook's never fires.
   */
  Cancellation cancellation();

  /** Returns the time left, never negative, or empty if the call has no timeout. */
  Optional<Duration> remaining();

  /** Returns this call's random id. Its retries and its hook share it. */
  UUID callId();

  /** Returns the idempotency key that this call was given. */
  Optional<String> idempotencyKey();
}
