package io.github.handrail;

import static java.util.Objects.requireNonNull;

import io.github.handrail.internal.hooks.WaitingHooks;
import io.github.handrail.internal.jdbc.Lease;
import io.github.handrail.internal.tx.TransactionGuard;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A savepoint in someone else's transaction, which a joined call takes for a transaction of its
 * own. Its commit releases the savepoint, and its rollback goes back there.
 */
final class Subtransaction implements Transactions.Handle {
  final WaitingHooks hooks;
  private final Frame frame;
  private final Transactions.Joining owner;
  private Transactions.Checkpoint start = Transactions.Checkpoint.NOTHING_TO_UNDO;
  private Transactions.@Nullable Checks checks;
  private @Nullable Lease lease;
  private @Nullable Savepoint savepoint;
  private int firstHook;
  private boolean guarded;
  private boolean replayed;

  /** Set once the call has its connection. */
  @Nullable TransactionGuard guard;

  /** Null for a query, which has no hooks. */
  private final @Nullable JoinedCalls calls;

  Subtransaction(Frame frame, Transactions.Joining owner) {
    this.frame = frame;
    this.owner = owner;
    calls = frame.call.isReadOnly() ? null : follow(owner, frame.services());
    hooks = calls == null ? new WaitingHooks() : calls.hooks;
    firstHook = hooks.size();
  }

  private static JoinedCalls follow(Transactions.Joining owner, Services services) {
    return (JoinedCalls) owner.follower(services, () -> new JoinedCalls(services));
  }

  @Override
  public Connection connection() throws SQLException {
    Connection raw = owner.connection();
    Transactions.beginsOn(() -> Optional.of(raw));
    Nesting.checkIsolation(frame.call, raw);
    lease = Lease.ofOwner(frame.database(), raw, frame.call.isReadOnly());
    if (calls != null) {
      calls.beforeCall(lease);
      firstHook = hooks.size(); // That may have dropped some.
    }
    // Until the owner has given a checkpoint, which may send the caller's writes and fail.
    start = Transactions.Checkpoint.CANNOT_UNDO;
    start = owner.checkpoint(frame.call.isReadOnly());
    savepoint = raw.setSavepoint();
    return raw;
  }

  @Override
  public boolean share(Connection connection, Transactions.Checks checks) {
    this.checks = checks;
    guarded = owner.share(connection, checks);
    return guarded;
  }

  @Override
  public boolean supportsSavepoint() {
    return owner.supportsSavepoint();
  }

  @Override
  public Transactions.Checkpoint checkpoint(boolean readOnly) {
    return owner.checkpoint(readOnly);
  }

  @Override
  public boolean isCurrent() {
    return owner.isCurrent();
  }

  @Override
  public void flush() throws SQLException {
    // An unguarded query is undone in any case.
    if (guarded || !frame.call.isReadOnly()) {
      owner.flush();
    }
  }

  /** Undoes what the interceptors and {@code authorize} wrote before a replay. */
  void undoReplay() {
    replayed = true;
    if (!undo()) {
      throw new MisuseException(
          frame.call.self.name
              + " was replayed in its caller's transaction, where what an interceptor or authorize"
              + " changed cannot be undone. Change nothing while ctx.replaying() is true.");
    }
  }

  @Override
  public Transactions.Outcome commit() {
    try {
      if (!replayed) {
        keep();
      }
      release();
      return Transactions.Outcome.COMMITTED;
    } catch (SQLException | RuntimeException | Error e) {
      return new Transactions.Outcome.RolledBack(e);
    }
  }

  /** A query keeps its locks, unless only a rollback makes sure that it has not written. */
  private void keep() throws SQLException {
    requireNonNull(checks).beforeCommit();
    if (calls != null && (frame.call.self.lane != null || hooks.size() > firstHook)) {
      calls.keep(requireNonNull(lease), firstHook);
    } else if (frame.call.isReadOnly() && !(guarded && start.isUnchanged()) && !undo()) {
      throw Checkpoints.queryLeftChanges(frame.call);
    }
  }

  @Override
  public void rollback() {
    if (lease != null && undo()) {
      release();
    }
  }

  /** Where the call cannot be undone, its caller cannot commit. */
  private boolean undo() {
    hooks.dropAfter(firstHook);
    boolean undone =
        Checkpoints.undo(
            start,
            guard != null && guard.mayHaveWrittenSince(0),
            () -> {
              if (savepoint != null) {
                requireNonNull(lease).connection.rollback(savepoint);
              }
            });
    if (!undone) {
      owner.setRollbackOnly();
    }
    return undone;
  }

  /** Some databases cannot release a savepoint, or drop it with the rollback. That does no harm. */
  private void release() {
    Savepoint point = savepoint;
    savepoint = null;
    try {
      if (point != null) {
        requireNonNull(lease).connection.releaseSavepoint(point);
      }
    } catch (SQLException e) {
      // A lost connection shows at the caller's next statement.
    }
  }

  /** Leaves the caller a connection that is unfit for the pool, until its transaction has ended. */
  void spare(Lease used) {
    if (used.takeOverDiscard()) {
      follow(owner, frame.services()).discardAfterEnd(requireNonNull(lease));
    }
  }

  @Override
  public void close() throws SQLException {
    start.release();
    owner.close();
  }
}
