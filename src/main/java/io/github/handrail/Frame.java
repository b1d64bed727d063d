package io.github.handrail;

import static java.util.Objects.requireNonNull;

import io.github.handrail.internal.jdbc.Database;
import io.github.handrail.internal.jdbc.GuardException;
import io.github.handrail.internal.jdbc.Lease;
import io.github.handrail.internal.jdbc.Supervisor;
import io.github.handrail.internal.tx.AutoCommit;
import io.github.handrail.internal.tx.Session;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A call or a hook while it runs on a thread, and its handler's context. Frames form a stack on
 * each thread, through which a nested call and {@link TransactionAwareDataSource} find the
 * connection.
 */
final class Frame implements HandlerContext {
  private static final ThreadLocal<@Nullable Frame> CURRENT = new ThreadLocal<>();

  /** Where the handler's own methods have got to. */
  enum Phase {
    /** None of them is running. */
    OUTSIDE,
    /** In {@code validate} or {@code authorize}. */
    CHECKING,
    EXECUTING,
    /** Something threw, even if an interceptor has made a failure of it. */
    THREW
  }

  final Call<?, ?> call;
  final @Nullable Frame parent;
  Phase phase = Phase.OUTSIDE;

  /** Where the connection comes from; null before the work starts and after it ends. */
  @Nullable Session session;

  /** The current attempt's use of the call's idempotency key, if it has one. */
  @Nullable Keyed<?, ?> keyed;

  @Nullable UUID operationId;

  /** What to throw in place of running {@code execute}. A replay does not get that far. */
  @Nullable RuntimeException refusalUnlessReplay;

  /** Whether this is a pass over work that is done already, though the frame has no claim. */
  boolean repeated;

  /** What {@code authorize} said to a replay, unless an interceptor has withheld it. */
  @Nullable Result<Void> decision;

  /** Whether {@code execute} has started. */
  boolean executed;

  /** Whether the call's key can never run again. */
  boolean spentKey;

  /** Whether a queued write may still be waiting whose error is for this handler's mapFailure. */
  boolean hasWriteToMap;

  private boolean committed;
  private Database database;
  private @Nullable RuntimeException noDatabase;

  private Frame(Call<?, ?> call, @Nullable Frame parent) {
    this.call = call;
    this.parent = parent;
    this.database =
        parent != null && parent.services() == call.self.services
            ? parent.database
            : call.self.services.database;
  }

  static @Nullable Frame current() {
    return CURRENT.get();
  }

  static @Nullable String currentTraceId() {
    Frame frame = current();
    return frame == null ? null : frame.call.traceId;
  }

  /** Puts a frame on top of {@code parent}, which is the current one, until {@link #exit}. */
  static Frame enter(Call<?, ?> call, @Nullable Frame parent) {
    var frame = new Frame(call, parent);
    CURRENT.set(frame);
    return frame;
  }

  void exit() {
    CURRENT.set(parent);
  }

  Services services() {
    return call.self.services;
  }

  /** Tells whether this frame or one beneath it is a registry's. */
  static boolean isWithin(@Nullable Frame innermost, Services services) {
    Frame frame = innermost;
    while (frame != null && frame.services() != services) {
      frame = frame.parent;
    }
    return frame != null;
  }

  /** Borrows a connection, or shares one that this thread holds, so that it never holds two. */
  Lease borrow() throws SQLException {
    return borrowFor(call);
  }

  /** Borrows for something that decides for itself when to stop waiting. */
  Lease borrowFor(Supervisor supervisor) throws SQLException {
    return database().lease(spareLease(), supervisor);
  }

  @Nullable Lease spareLease() {
    Lease spare = null;
    for (Frame frame = this; frame != null && spare == null; frame = frame.parent) {
      if (frame.session instanceof AutoCommit outer) {
        spare = outer.spareLease(database());
      }
    }
    return spare;
  }

  /** Gives the frame a connection in auto-commit mode, which is borrowed when it is asked for. */
  AutoCommit useAutoCommit(Supervisor supervisor) {
    var autoCommit = new AutoCommit(this::borrow, supervisor, services().onReleaseFailure);
    session = autoCommit;
    return autoCommit;
  }

  /** Code that joins another owner's transaction never asks for it, so it cannot begin lazily. */
  void beginIfForeign() throws SQLException {
    if (services().transactions != null && session instanceof Transaction transaction) {
      transaction.guard();
    }
  }

  /** A command's replay has a transaction too, so whether this is one must be known by now. */
  void beforeAuthorize() throws SQLException {
    if (services().transactions != null && session instanceof KeyedCommand<?, ?> undecided) {
      undecided.reachDatabase();
    }
    beginIfForeign();
  }

  boolean isOnThisThread() {
    return call.thread.equals(Thread.currentThread());
  }

  Database database() {
    return database;
  }

  /** Sets the database of a hook, which is its call's. */
  void useDatabase(Database chosen) {
    database = chosen;
  }

  /** Picks the database, unless the caller has for the same request. Never throws. */
  @SuppressWarnings("ReferenceEquality")
  void chooseDatabase() {
    try {
      if (parent != null && parent.session instanceof KeyedCommand<?, ?> undecided) {
        undecided.reachDatabase(); // If that is a replay, this call has to be undone with it.
      }
      if (parent == null
          || parent.services() != services()
          || parent.call.request != call.request) {
        database = services().databaseFor(call.request);
      }
    } catch (SQLException e) {
      noDatabase = new FailureException(Failures.of(call, e));
    } catch (RuntimeException e) {
      noDatabase = e;
    }
  }

  void checkDatabase() {
    if (noDatabase != null) {
      throw noDatabase;
    }
  }

  /** Notes that something was committed, or may have been, within this call and its callers. */
  void noteCommit() {
    for (Frame frame = this; frame != null; frame = frame.parent) {
      frame.committed = true;
    }
  }

  boolean hasCommitted() {
    return committed || (session instanceof AutoCommit own && own.hasWritten());
  }

  /** Tells whether the call repeats one that succeeded. It claims the key if nothing has yet. */
  boolean isReplay() throws SQLException {
    return repeated || (keyed != null && keyed.isReplay());
  }

  void beginExecute() {
    if (refusalUnlessReplay != null) {
      throw refusalUnlessReplay;
    }
    phase = Phase.EXECUTING;
    executed = true;
  }

  void forgetFailedTransaction() {
    if (session instanceof Transaction transaction) {
      transaction.reset();
    }
  }

  @Override
  public boolean replaying() {
    try {
      return session != null && isOnThisThread() && isReplay();
    } catch (SQLException | RuntimeException e) {
      return false; // The call fails with this before execute.
    }
  }

  @Override
  public UUID operationId() {
    return operationId != null ? operationId : callId();
  }

  @Override
  public CallOptions step(String name) {
    boolean canHaveKey = services().idempotency != null && call.request.userId != null;
    return canHaveKey ? HandlerContext.super.step(name) : CallOptions.defaults();
  }

  @Override
  public Connection connection() throws SQLException {
    return usableSession().connection();
  }

  @Override
  public void queueWrite(String sql, @Nullable Object... parameters) throws SQLException {
    hasWriteToMap = call.self.mapsFailures;
    // A lone null argument arrives as a null array.
    usableSession()
        .queueWrite(requireNonNull(sql, "sql"), parameters != null ? parameters : new Object[1]);
  }

  Session usableSession() throws SQLException {
    Session open = session;
    if (open != null && isOnThisThread()) {
      return open;
    }
    GuardException refusal = GuardException.inaccessible();
    if (open instanceof Transaction transaction) {
      transaction.state().markRollbackOnly(refusal);
    }
    throw refusal;
  }

  @Override
  public RequestContext request() {
    return call.request;
  }

  @Override
  public <T> T env(Class<T> type) {
    return services().env(type);
  }

  @Override
  public Cancellation cancellation() {
    return call.cancellation != null ? call.cancellation : Cancellation.create();
  }

  @Override
  public Optional<Duration> remaining() {
    return call.remaining();
  }

  @Override
  public UUID callId() {
    return call.id.get();
  }

  @Override
  public Optional<String> idempotencyKey() {
    return Optional.ofNullable(call.key);
  }
}
