package io.github.handrail.internal.keys;

import static java.util.Objects.requireNonNullElse;

import io.github.handrail.internal.dialect.SqlFault;
import io.github.handrail.internal.jdbc.GuardException;
import io.github.handrail.internal.jdbc.Lease;
import io.github.handrail.internal.jdbc.Supervisor;
import io.github.handrail.internal.jdbc.Threads;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One attempt to get an idempotency key, which waits for any other call that holds it.
 *
 * <p>What the table shows is not proof: a row may not have reached the standby yet, and a node that
 * lags may not have it. So a row, or its absence, counts only once a write to that row has
 * committed, which waits for the same replication as the original did.
 */
public final class Claim implements Supervisor {
  private static final long SETTLE_NANOS = TimeUnit.SECONDS.toNanos(5);
  private static final long ONE_TRY_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  /** Borrows a connection for the call. The supervisor limits the wait for it. */
  public interface Lender {
    Lease borrow(Supervisor supervisor) throws SQLException;
  }

  /** One try, in a transaction. Returns null if it learned nothing. */
  private interface Step {
    @Nullable Row run(Lease lease) throws SQLException;
  }

  /** Runs a step on some connection. */
  private interface Site {
    @Nullable Row run(Supervisor supervisor, Step step) throws SQLException;
  }

  public final KeyTable table;
  private final Key key;
  private final Supervisor call;
  private final Lender lender;
  private final long expiresAt;
  private volatile long giveUpAt; // The watchdog reads it.
  private boolean connected;
  private boolean inDoubt;
  private @Nullable Throwable lastError;

  public Claim(Key key, Supervisor call, Lender lender) {
    this.table = new KeyTable(key);
    this.key = key;
    this.call = call;
    this.lender = lender;
    this.expiresAt = System.nanoTime() + key.retention.toNanos();
  }

  /**
   * Claims the key as the first statement of a mutation's transaction, so that both commit or
   * neither does. If it finds a row, it leaves a transaction open.
   *
   * @return null if another call still has the key when the wait ends
   * @throws Unconfirmed if it finds an answer, but cannot make sure that the answer will last
   */
  public @Nullable Row makeIn(Lease lease) throws SQLException {
    Site same =
        (supervisor, step) -> {
          Supervisor before = lease.superviseBy(supervisor);
          Row row = null;
          try {
            lease.begin();
            row = step.run(lease);
            return row;
          } finally {
            if (row == null || !row.isOurs()) {
              lease.rollback();
            }
            lease.superviseBy(before);
          }
        };
    Row row = confirmed(await(same, own -> table.claim(own, Answer.OK)), same);
    // Beginning could wait once more for the lock of the call that has the key.
    if (row != null || lease.foreign) {
      lease.begin();
    }
    return row;
  }

  /**
   * Claims the key in someone else's transaction, which it must not end. So there is one try.
   *
   * @return null if another call has the key; the caller must then roll back to its savepoint
   */
  public @Nullable Row makeWithin(Lease lease) throws SQLException {
    startClock();
    Supervisor before = lease.superviseBy(this);
    try {
      Row row = table.claim(lease, Answer.OK);
      return row == null || row.isRunningElsewhere(key) ? null : row;
    } catch (SQLException e) {
      if (SqlFault.in(e) != SqlFault.TIMEOUT) {
        throw e;
      }
      return null;
    } finally {
      lease.superviseBy(before);
    }
  }

  /** Writes to a row that {@link #makeWithin} found, and tells whether it is still there. */
  public boolean confirmWithin(Lease lease, Row row) throws SQLException {
    return table.touch(lease, row);
  }

  /**
   * Claims the key for a command, and commits the claim at once. A resumable command takes over
   * from one that failed or whose time is up.
   *
   * @param hold how long other calls are to wait for this one
   * @param first runs on the connection before the claim
   * @return null if another call still has the key when the wait ends
   */
  public @Nullable Row makeAlone(boolean resumable, Duration hold, Consumer<Lease> first)
      throws SQLException {
    Step step =
        lease -> {
          first.accept(lease);
          lease.begin();
          Row row = table.claim(lease, Answer.ABANDONED);
          boolean takesOver =
              row != null
                  && resumable
                  && row.owner() == Row.Owner.SAME_INPUT
                  && row.answer().isResumable()
                  && !row.isRunningElsewhere(key);
          if (row == null || !(row.isOurs() || takesOver)) {
            return row;
          }
          // This attempt's own row is written again too, in case its commit had no answer.
          if (!table.replace(lease, row, Answer.held(resumable, hold, row.secondsLeft()))) {
            return null;
          }
          try {
            lease.commit();
            return takesOver
                ? new Row(Row.Owner.THIS_ATTEMPT, row.format(), row.token(), row.answer(), 0)
                : row;
          } catch (SQLException unanswered) {
            inDoubt = true;
            return null; // The next try knows the row by its token, if it was committed.
          }
        };
    return confirmed(await(this::onOwnConnection, step), this::onOwnConnection);
  }

  /** Tells whether {@link #makeAlone} sent a commit that got no answer. */
  public boolean isInDoubt() {
    return inDoubt;
  }

  /**
   * Ends a claim that was made alone: stores the answer, or frees the key if there is none.
   *
   * @return null, or what kept it from that
   */
  public @Nullable Throwable conclude(@Nullable Answer answer) {
    Step write =
        lease -> {
          Row mine = table.own();
          if (answer == null) {
            table.free(lease);
          } else if (!table.replace(lease, mine, answer)) {
            throw GuardException.misuse(
                "Another call has taken this key over, or its row was purged. Give withResume or"
                    + " withRetention more time than the handler needs.");
          }
          return commit(lease, mine);
        };
    // The claim's own expiry says as much as an unfinished answer does, only later.
    long nanos = answer == null || answer.isSuccess() ? SETTLE_NANOS : settlingTimeLeft();
    return persist(nanos, this::onOwnConnection, write) == null ? lastError() : null;
  }

  /** Counts from the call's deadline, because one of its steps may have spent that time already. */
  private long settlingTimeLeft() {
    long overdue = Math.max(0, -Math.min(0, call.nanosLeft()) - call.graceNanos());
    return Math.max(SETTLE_NANOS - overdue, ONE_TRY_NANOS);
  }

  /**
   * Finds out what became of an unanswered commit, by claiming the key again.
   *
   * @return null if the database gave no sure answer in time
   */
  public @Nullable Row settle() {
    return persist(
        SETTLE_NANOS,
        this::onOwnConnection,
        lease -> {
          Row row = table.claim(lease, Answer.OK);
          if (row != null && row.owner() == Row.Owner.NOBODY) {
            table.free(lease);
            return commit(lease, row);
          }
          return row == null ? null : touch(lease, row);
        });
  }

  /** Tells whether the call has run for longer than keys are kept, so its row may be purged. */
  public boolean mayHaveExpired() {
    return System.nanoTime() - expiresAt >= 0;
  }

  private @Nullable Row confirmed(@Nullable Row row, Site site) throws Unconfirmed {
    if (row != null
        && row.isReplay()
        && persist(SETTLE_NANOS, site, lease -> touch(lease, row)) == null) {
      throw new Unconfirmed(lastError());
    }
    return row;
  }

  private @Nullable Row touch(Lease lease, Row row) throws SQLException {
    return table.touch(lease, row) ? commit(lease, row) : null;
  }

  private static Row commit(Lease lease, Row row) throws SQLException {
    lease.commit();
    return row;
  }

  private Throwable lastError() {
    return requireNonNullElse(lastError, GuardException.stopped());
  }

  /** Repeats a step until it gives a row or the time is up, whatever goes wrong. */
  private @Nullable Row persist(long nanos, Site site, Step step) {
    Limit limit = Limit.of(nanos);
    var found = new AtomicReference<@Nullable Row>();
    lastError = null;
    int tries = 0;
    do {
      Threads.cleanUp(() -> found.set(site.run(limit, step)), e -> lastError = e);
    } while (found.get() == null
        && !GuardException.is(lastError, GuardException.Kind.MISUSE)
        && Threads.backOff(tries++, limit.nanosLeft()));
    return found.get();
  }

  private @Nullable Row onOwnConnection(Supervisor supervisor, Step step) throws SQLException {
    // Time spent waiting for the pool says nothing about a duplicate.
    try (Lease lease = lender.borrow(equals(supervisor) ? call : supervisor)) {
      startClock();
      lease.superviseBy(supervisor);
      lease.begin();
      return step.run(lease);
    }
  }

  /** Repeats a step until the key is not in use, or the wait for it is over. */
  private @Nullable Row await(Site site, Step step) throws SQLException {
    giveUpAt = System.nanoTime() + waitNanos();
    for (int tries = 0; ; tries++) {
      try {
        Row row = site.run(this, step);
        if (row != null && !row.isRunningElsewhere(key)) {
          return row;
        }
      } catch (SQLException e) {
        // Waiters can deadlock with each other, and the database's own lock wait may be shorter.
        SqlFault fault = SqlFault.in(e);
        if (fault != SqlFault.CONFLICT && fault != SqlFault.TIMEOUT) {
          throw e;
        }
      }
      if (isStopped() || !Threads.backOff(tries, call.nanosLeft())) {
        return null;
      }
    }
  }

  private void startClock() {
    if (!connected) {
      connected = true;
      giveUpAt = System.nanoTime() + waitNanos();
    }
  }

  /** Even a call whose wait was used up in this JVM gets to try once. */
  private long waitNanos() {
    return Math.max(key.waitNanos, 100_000_000);
  }

  /** While it waits for a duplicate, a claim stops with its call or when the wait is over. */
  @Override
  public long nanosLeft() {
    return Math.min(giveUpAt - System.nanoTime(), call.nanosLeft());
  }

  @Override
  public boolean isStoppable() {
    return true;
  }

  @Override
  public boolean isStopped() {
    return call.isStopped() || nanosLeft() <= 0;
  }

  /** A stored answer was found, but may yet be lost in a failover. */
  public static final class Unconfirmed extends SQLException {
    private Unconfirmed(Throwable cause) {
      super(cause);
    }
  }
}
