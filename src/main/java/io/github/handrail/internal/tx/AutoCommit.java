package io.github.handrail.internal.tx;

import static java.util.Objects.requireNonNull;

import io.github.handrail.internal.dialect.Sql;
import io.github.handrail.internal.jdbc.Database;
import io.github.handrail.internal.jdbc.Lease;
import io.github.handrail.internal.jdbc.Supervisor;
import io.github.handrail.internal.jdbc.Threads;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The connection of a hook or a non-transactional handler. It is borrowed on first use, and goes
 * back to the pool as soon as everyone who asked for it has closed it.
 */
public final class AutoCommit implements Session, AutoCloseable {
  private final Sql.Work<Lease> borrow;
  private final Supervisor supervisor;
  private final Consumer<Throwable> onReleaseFailure;
  private @Nullable Lease lease;
  private @Nullable AutoCommitGuard guard;
  private @Nullable SQLWarning doubt;
  private boolean written;
  private boolean heldByHandler;

  /** How often a data source has handed it out, less how often it was closed since. */
  private int loans;

  public AutoCommit(
      Sql.Work<Lease> borrow, Supervisor supervisor, Consumer<Throwable> onReleaseFailure) {
    this.borrow = borrow;
    this.supervisor = supervisor;
    this.onReleaseFailure = onReleaseFailure;
  }

  @Override
  public Connection connection() throws SQLException {
    Connection connection = open();
    heldByHandler = true;
    return connection;
  }

  @Override
  public Connection loan() throws SQLException {
    Connection connection = open();
    loans++;
    return connection;
  }

  private Connection open() throws SQLException {
    // A handler that shared the connection may have had to discard it.
    if (guard == null || guard.lease.hasEnded()) {
      close();
      lease = borrow.run();
      lease.superviseBy(supervisor);
      lease.useAutoCommit();
      guard = new AutoCommitGuard(lease, supervisor, this::closedByUser);
    }
    return guard.connection();
  }

  /** A library that closes after each query must not take the connection from the handler. */
  private void closedByUser() {
    if (loans > 0) {
      loans--;
    } else {
      heldByHandler = false;
    }
    if (loans == 0 && !heldByHandler) {
      close();
    }
  }

  /** Returns the connection that it holds, if a handler that it calls could share it. */
  public @Nullable Lease spareLease(Database database) {
    boolean spare = lease != null && !lease.hasEnded() && !lease.isLent();
    return spare && database.uses(requireNonNull(lease).database.pool) ? lease : null;
  }

  /** Tells whether a statement was sent that may have written. */
  public boolean hasWritten() {
    return written || (guard != null && guard.mayHaveWritten());
  }

  /** Returns the database's warning that a write may not last. Ask once it is closed. */
  public @Nullable SQLWarning doubt() {
    return doubt;
  }

  /** Returns the connection to the pool. Never throws. */
  @Override
  public void close() {
    Lease held = lease;
    AutoCommitGuard open = guard;
    if (open != null) {
      written = hasWritten();
      doubt = doubt != null ? doubt : open.doubt();
      Threads.cleanUp(() -> open.end(!open.hasFailed()), onReleaseFailure);
    }
    if (held != null) {
      Threads.cleanUp(held::closeAfterUse, onReleaseFailure);
    }
    lease = null;
    guard = null;
    heldByHandler = false;
    loans = 0;
  }
}
