package io.github.handrail;

import static java.util.Objects.requireNonNull;

import io.github.handrail.internal.dialect.Dialect;
import io.github.handrail.internal.dialect.Sql;
import io.github.handrail.internal.dialect.SqlFault;
import io.github.handrail.internal.hooks.WaitingHooks;
import io.github.handrail.internal.jdbc.GuardException;
import io.github.handrail.internal.jdbc.Lease;
import io.github.handrail.internal.jdbc.OwnerWait;
import io.github.handrail.internal.jdbc.PoolWait;
import io.github.handrail.internal.jdbc.Threads;
import io.github.handrail.internal.keys.Answer;
import io.github.handrail.internal.keys.KeyTable;
import io.github.handrail.internal.tx.Session;
import io.github.handrail.internal.tx.TransactionGuard;
import io.github.handrail.internal.tx.TransactionState;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One attempt's transaction, shared with the calls nested in it. It alone commits and rolls back.
 * It begins when something first needs the connection.
 */
final class Transaction implements Session, Transactions.Checks {
  /** The outermost call's frame. */
  final Frame root;

  final WaitingHooks hooks;

  /** Stands in for the owner, if someone else began the transaction and will end it. */
  final @Nullable Subtransaction joined;

  private TransactionState state = new TransactionState();
  private Transactions.@Nullable Handle owner;
  private @Nullable TransactionGuard guard;

  private @Nullable Lease lease;

  /** The connection of a hook or a non-transactional caller, which another owner may use. */
  private @Nullable Lease offered;

  /** Set while another owner has the connection to itself, for a call that may have to stop. */
  private @Nullable OwnerWait ownerWait;

  /** Commits ahead of the owner, in one round trip with what is queued. */
  private Sql.@Nullable Action queuedWithCommit;

  private @Nullable FirstStep firstStep;
  private Sql.@Nullable Action beforeProcedure;
  private boolean beginning;
  private boolean committed;
  private boolean unchanged;
  private boolean ownerIsGuarded;

  Transaction(Frame root) {
    this(root, new WaitingHooks(), null);
  }

  Transaction(Frame root, WaitingHooks hooks, @Nullable Subtransaction joined) {
    this.root = root;
    this.hooks = hooks;
    this.joined = joined;
  }

  /** Runs on the connection before anything else does, and leaves a transaction open. */
  interface FirstStep {
    void run(Lease lease) throws SQLException;
  }

  /** Sets what to do first, and before each call of a procedure that could commit. */
  void startWith(FirstStep step, Sql.Action beforeProcedure) {
    this.firstStep = step;
    this.beforeProcedure = beforeProcedure;
  }

  TransactionState state() {
    return state;
  }

  /** Call it only once the transaction has begun. */
  Transactions.Handle owner() {
    return requireNonNull(owner);
  }

  @Override
  public Connection connection() throws SQLException {
    return guard().connection();
  }

  @Override
  public void queueWrite(String sql, @Nullable Object[] parameters) throws SQLException {
    if (!guard().queueWrite(sql, parameters)) {
      Session.super.queueWrite(sql, parameters);
    }
  }

  /** Returns the guard, and begins the transaction if this is its first use. */
  TransactionGuard guard() throws SQLException {
    if (guard == null) {
      state.checkNotLost();
      beginning = true;
      try {
        guard = begin();
      } catch (Throwable e) {
        state.lose(e);
        throw e;
      } finally {
        beginning = false;
        endOwnerWait();
      }
    }
    return guard;
  }

  private TransactionGuard begin() throws SQLException {
    Call<?, ?> call = root.call;
    Services services = root.services();
    Integer isolation = call.settings.isolation;
    if (services.transactions == null) {
      lease = root.borrow();
      owner = new Plain(lease);
      lease.superviseBy(call);
      lease.prepare(call.isReadOnly(), isolation);
      takeFirstStep();
      lease.begin();
    } else {
      ownerWait = OwnerWait.start(root.database(), call, false);
      owner = joined;
      Connection raw = joined != null ? joined.connection() : beginWith(services.transactions);
      lease =
          offered != null && raw.equals(offered.connection)
              ? offered
              : Lease.ofOwner(root.database(), raw, call.isReadOnly());
    }
    var made = new TransactionGuard(lease, call, state, hooks);
    made.beforeEachProcedure(beforeProcedure);
    if (joined != null) {
      joined.guard = made;
    }
    if (firstStep != null) {
      // Another owner begins early, on a connection that may not be chosen until it is used.
      made.startWith(this::takeFirstStep);
    }
    ownerIsGuarded = owner().share(made.connection(), this);
    if (!ownerIsGuarded) {
      made.start();
      made.expectUnguardedSql();
    }
    return made;
  }

  private void takeFirstStep() throws SQLException {
    FirstStep step = firstStep;
    firstStep = null;
    if (step != null) {
      step.run(requireNonNull(lease));
    }
  }

  private Connection beginWith(Transactions transactions) throws SQLException {
    Call<?, ?> call = root.call;
    offered = root.spareLease() == null ? null : root.borrow();
    var definition = call.definition(offered == null ? null : offered.connection);
    return PoolWait.run(
        root.database().watchdog,
        call,
        () -> {
          owner = transactions.begin(definition);
          return owner.connection();
        });
  }

  void beginsOn(Supplier<Optional<Connection>> connection) {
    if (ownerWait != null) {
      ownerWait.on(connection);
    }
  }

  private void endOwnerWait() {
    if (ownerWait != null) {
      ownerWait.end();
      ownerWait = null;
    }
  }

  /** Tells whether a query could write, through statements that the guard does not see. */
  boolean letsQueriesWrite() {
    return !ownerIsGuarded;
  }

  /** Tells whether a request for a connection, right now, comes from this transaction's owner. */
  boolean isBeginning() {
    return beginning;
  }

  /** Tells whether the thread's work goes to this transaction now. */
  boolean isCurrent() {
    return owner == null || owner.isCurrent();
  }

  /**
   * Runs a handler. If the whole transaction was lost, that is the failure to report, rather than
   * whatever a handler that swallowed the loss ran into next.
   */
  <O extends @Nullable Object> Result<O> run(Callable<Result<O>> work) throws Throwable {
    Result<O> result;
    try {
      result = work.call();
    } catch (Exception e) {
      throwIfLost(e);
      throw e;
    }
    throwIfLost(result instanceof Result.Failure<O> failure ? failure.cause().orElse(null) : null);
    return result;
  }

  private void throwIfLost(@Nullable Throwable reported) throws Throwable {
    if (guard != null) {
      guard.checkProcedure();
    }
    Throwable loss = state.loss();
    if (loss != null && (reported == null || !Failures.stemsFrom(reported, loss))) {
      throw loss;
    }
  }

  /** Sends the owner's delayed writes, if the transaction is whole. */
  void flush() throws SQLException {
    guard().checkProcedure();
    state.checkWhole();
    owner().flush();
  }

  /** Stores a key's answer, in the same round trip as the commit where that is possible. */
  void store(KeyTable table, Answer answer) throws SQLException {
    state.checkWhole();
    TransactionGuard open = guard();
    open.restoreSchema();
    if (!table.queueStore(open, answer)) {
      table.store(open.lease, answer);
    }
  }

  /** Throws unless a commit would commit all that the call did, and the call may still commit. */
  void verify() throws SQLException {
    root.call.checkNotStopped();
    state.checkWhole();
    if (guard != null) {
      owner().flush();
      guard.verify();
      if (owner().needsOnlyTheConnectionsCommit()) {
        queuedWithCommit = guard.queuedWithCommit();
      } else {
        guard.flushWrites();
      }
      root.call.checkNotStopped();
      if (!root.call.isReadOnly()) {
        guard.lease.beginCommit();
      }
    }
  }

  /** Has a query or a replay end normally, if nothing went wrong. It is never committed. */
  void endUnchanged() {
    unchanged = state.cause() == null;
  }

  /** Sends the commit. Never throws. */
  Transactions.Outcome commit() {
    Transactions.Outcome outcome = Transactions.Outcome.COMMITTED;
    if (guard != null) {
      guard.end(true);

      guard.lease.watchThroughout();
      try {
        if (queuedWithCommit != null) {
          queuedWithCommit.run();
          if (!(owner instanceof Plain)) {
            Threads.cleanUp(owner()::commit, root.services().onReleaseFailure);
          }
        } else {
          outcome = owner().commit();
        }
      } catch (Throwable e) {
        outcome = afterError(e);
      }
    }
    committed = outcome instanceof Transactions.Outcome.Committed;
    if (guard != null && !(outcome instanceof Transactions.Outcome.RolledBack)) {
      root.noteCommit();
    }
    return outcome;
  }

  @Override
  public void expectUnguardedSql() throws SQLException {
    guard().expectUnguardedSql();
  }

  @Override
  public void beforeCommit() throws SQLException {
    guard().verifyUnguardedSql();
  }

  @Override
  public Transactions.Outcome afterCommit() {
    try {
      Lease used = requireNonNull(lease);
      used.committedBy(used.connection);
      return Transactions.Outcome.COMMITTED;
    } catch (SQLWarning doubt) {
      return new Transactions.Outcome.Unknown(doubt);
    }
  }

  @Override
  public void beforeRelease() {
    Lease used = lease;
    if (used != null && used.foreign) {
      if (joined != null) {
        joined.spare(used);
      } else if (!used.hasEnded()) {
        Threads.cleanUp(() -> watchEnding(used), root.services().onReleaseFailure);
      }
      Threads.cleanUp(used::close, root.services().onReleaseFailure);
    }
  }

  /** The owner still has round trips to make, such as those that restore auto-commit. */
  private void watchEnding(Lease used) {
    endOwnerWait();
    ownerWait = OwnerWait.start(root.database(), root.call, used.isCommitting());
    if (ownerWait != null) {
      ownerWait.on(() -> Optional.of(used.connection));
    }
  }

  @Override
  public Transactions.Outcome afterError(Throwable thrown) {
    Dialect dialect = requireNonNull(guard).dialect;
    // A dialect that commits with SQL knows nothing of the driver's commit, which other owners use.
    boolean refused =
        thrown instanceof GuardException
            || ((owner instanceof Plain || !dialect.beginsWithSql())
                ? dialect.refusedCommit(thrown)
                : SqlFault.provesRollback(thrown));
    return refused && !(thrown instanceof SQLWarning)
        ? new Transactions.Outcome.RolledBack(thrown)
        : new Transactions.Outcome.Unknown(thrown);
  }

  /** Rolls back, and forgets what went wrong. */
  void reset() {
    close();
    state = new TransactionState();
  }

  /** Rolls back unless committed, and releases the connection. Never throws. */
  void close() {
    Consumer<Throwable> onFailure = root.services().onReleaseFailure;
    Transactions.Handle open = owner;
    if (guard != null) {
      TransactionGuard ending = guard;
      Threads.cleanUp(() -> ending.end(committed), onFailure);
      ending.lease.watchThroughout();
    }
    if (open != null) {
      if (!committed) {
        Threads.cleanUp(unchanged ? open::endUnchanged : open::rollback, onFailure);
      }
      beforeRelease();
      Threads.cleanUp(open::close, onFailure);
      endOwnerWait();
    }
    if (offered != null) {
      Threads.cleanUp(offered::closeAfterUse, onFailure);
    }
    owner = null;
    guard = null;
    lease = null;
    offered = null;
  }
}
