package io.github.handrail.internal.tx;

import io.github.handrail.internal.jdbc.Guard;
import io.github.handrail.internal.jdbc.Lease;
import io.github.handrail.internal.jdbc.SqlText;
import io.github.handrail.internal.jdbc.Supervisor;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Savepoint;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** Guards a connection in auto-commit mode, on which the user may run transactions of their own. */
final class AutoCommitGuard extends Guard {
  private final Runnable whenClosed;
  private boolean failed;
  private boolean written;
  private @Nullable SQLWarning doubt;

  AutoCommitGuard(Lease lease, Supervisor supervisor, Runnable whenClosed) throws SQLException {
    super(lease, supervisor);
    this.whenClosed = whenClosed;
  }

  boolean hasFailed() {
    return failed;
  }

  /** Returns the database's warning that something which was committed here may not last. */
  @Nullable SQLWarning doubt() {
    return doubt != null ? doubt : lease.doubtAboutCommit(raw);
  }

  boolean mayHaveWritten() {
    return written || isUnwrapped();
  }

  @Override
  protected void onStart(SqlText text) {
    written |= text.mayWrite();
  }

  @Override
  protected void onSuccess(@Nullable Statement statement, SqlText text) {
    if (doubt == null && statement != null) {
      doubt = lease.doubtAboutCommit(statement);
    }
  }

  @Override
  protected void onFailure(Throwable e) {
    failed = true;
  }

  @Override
  protected void onClose() {
    if (!lease.isLent()) {
      whenClosed.run();
    }
  }

  @Override
  protected boolean isTransactional() {
    return false;
  }

  /** A savepoint may begin a transaction that neither the driver nor the pool knows of. */
  @Override
  protected void checkAllowed(SqlText text) throws SQLException {
    if (text.effect().compareTo(SqlText.Effect.SAVEPOINT) >= 0 && raw.getAutoCommit()) {
      throw forbid("A savepoint needs a transaction. Use a mutation.");
    }
  }

  @Override
  protected void checkReady(SqlText text) throws SQLException {
    unlent();
  }

  @Override
  protected void checkMayEnd(String call) throws SQLException {
    unlent();
  }

  @Override
  protected Savepoint setSavepoint(@Nullable String name) throws SQLException {
    return name == null ? unlent().setSavepoint() : unlent().setSavepoint(name);
  }

  @Override
  protected void rollbackTo(Savepoint savepoint) throws SQLException {
    unlent().rollback(savepoint);
  }

  @Override
  protected void release(Savepoint savepoint) throws SQLException {
    unlent().releaseSavepoint(savepoint);
  }

  /** While a called handler has the connection, any use would land in that one's transaction. */
  private Connection unlent() throws SQLException {
    if (lease.isLent()) {
      throw forbid(
          "This connection is lent to the handler that is being called. Use that handler's"
              + " ctx.connection().");
    }
    return raw;
  }
}
