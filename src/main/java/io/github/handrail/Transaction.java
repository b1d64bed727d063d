package io.github.handrail;

import static java.util.Objects.requireNonNull;

import io.github.handrail.internal.jdbc.Guard;
import io.github.handrail.internal.jdbc.GuardException;
import io.github.handrail.internal.jdbc.Lease;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One attempt's transaction, shared with the calls nested in it. It alone commits and rolls back.
 * Nothing is borrowed until something needs the connection.
 */
final class Transaction implements Frame.Session {
  final Call<?, ?> root;
  private Transactions.@Nullable Handle handle;
  private @Nullable Guard guard;
  private @Nullable Lease lentToOwner;
  private @Nullable Throwable failedToBegin;
  // Volatile because a refused thread sets it too.
  private volatile @Nullable Throwable commitForbidden;
  private boolean beginning;
  private boolean committed;

  Transaction(Call<?, ?> root) {
    this.root = root;
  }

  @Override
  public Connection connection() throws SQLException {
    return guard().connection();
  }

  Guard guard() throws SQLException {
    if (guard != null) {
      return guard;
    } else if (failedToBegin != null) {
      throw GuardException.doomed(failedToBegin);
    }
    beginning = true;
    try {
      guard = begin();
      return guard;
    } catch (Throwable e) {
      failedToBegin = e;
      throw e;
    } finally {
      beginning = false;
    }
  }

  private Guard begin() throws SQLException {
    Services services = root.services;
    Integer isolation = root.settings.isolation;
    if (services.transactions == null) {
      Lease lease = root.lease();
      handle = new Plain(lease);
      lease.begin(root.isReadOnly(), isolation == null ? Lease.DEFAULT_ISOLATION : isolation);
      return new Guard(services.database, lease.connection(), lease, true, root);
    }
    var level = isolation == null ? OptionalInt.empty() : OptionalInt.of(isolation);
    lentToOwner = root.heldLease() == null ? null : root.lease();
    var held = Optional.ofNullable(lentToOwner).map(Lease::connection);
    var definition =
        new Transactions.Definition(
            root.self.name, root.isReadOnly(), level, root.remaining(), held);
    Transactions.Handle owned = services.transactions.begin(definition);
    handle = owned;
    var made = new Guard(services.database, owned.connection(), lentToOwner, true, root);
    if (!owned.share(made.connection())) {
      made.expectUnseenStatements();
    }
    return made;
  }

  /** Another owner's transaction must be there before user code runs, which joins it unseen. */
  void beginIfForeign() throws SQLException {
    if (root.services.transactions != null) {
      guard();
    }
  }

  /** Tells whether a request for a connection, right now, is this transaction's own. */
  boolean isBeginning() {
    return beginning;
  }

  @Nullable BooleanSupplier mark(boolean readOnly) {
    return requireNonNull(handle).mark(readOnly);
  }

  void flush() throws SQLException {
    requireNonNull(handle).flush();
  }

  boolean isCurrent() {
    return handle == null || handle.isCurrent();
  }

  /** Returns the driver's connection, for Handrail's own statements. */
  Connection unguarded() throws SQLException {
    return guard().raw();
  }

  /** Returns the lease, unless another owner has the transaction. */
  @Nullable Lease lease() {
    return handle instanceof Plain plain ? plain.lease() : null;
  }

  /** Returns what took the whole transaction away, whatever the handler made of it. */
  @Nullable Throwable fatal() {
    return guard == null ? failedToBegin : guard.fatal();
  }

  /** Makes a success impossible, but leaves the handler free to return a failure of its own. */
  void forbidCommit(Throwable reason) {
    if (commitForbidden == null) {
      commitForbidden = reason;
    }
  }

  /** Throws unless a commit would commit all that the call did, and the call may still commit. */
  void verify() throws Throwable {
    checkUsable();
    if (guard != null && handle != null) {
      guard.checkWhole();
      handle.flush();
      guard.verify();
      checkUsable();
    }
  }

  private void checkUsable() throws Throwable {
    Throwable reason = failedToBegin != null ? failedToBegin : commitForbidden;
    if (reason != null) {
      throw reason;
    }
    root.checkNotStopped();
  }

  /**
   * Sends the commit.
   *
   * @return null once committed, or else what the commit threw
   */
  @Nullable Throwable commit(@Nullable KeyClaim<?, ?> claim) {
    if (guard != null && handle != null) {
      guard.end();
      try {
        if (claim == null || !claim.commitWithOutput(this)) {
          handle.commit();
        }
      } catch (Throwable e) {
        return e;
      }
    }
    committed = true;
    return null;
  }

  /** Rolls back unless committed, and releases the connection. Never throws. It can begin again. */
  void close() {
    Transactions.Handle open = handle;
    if (open != null) {
      boolean interrupted = Interrupts.suspend();
      if (guard != null) {
        guard.end();
      }
      try {
        if (!committed) {
          open.rollback();
        }
      } catch (Throwable e) {
        root.services.sinks.releaseFailed(e);
      }
      try {
        open.close();
      } catch (Throwable e) {
        root.services.sinks.releaseFailed(e);
      }
      Interrupts.resume(interrupted);
    }
    takeBackFromOwner();
    handle = null;
    guard = null;
    failedToBegin = null;
  }

  private void takeBackFromOwner() {
    try (Lease lent = lentToOwner) {
      if (lent != null) {
        lent.endStrayTransaction();
      }
    } catch (Throwable e) {
      root.services.sinks.releaseFailed(e);
    }
    lentToOwner = null;
  }

  /** Handrail as its own transaction owner. */
  private record Plain(Lease lease) implements Transactions.Handle {
    @Override
    public Connection connection() {
      return lease.connection();
    }

    @Override
    public void commit() throws SQLException {
      lease.commit();
    }

    @Override
    public void rollback() throws SQLException {
      lease.rollback();
    }

    @Override
    public void close() throws SQLException {
      lease.close();
    }
  }
}
