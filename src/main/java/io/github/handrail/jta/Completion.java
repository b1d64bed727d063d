package io.github.handrail.jta;

import io.github.handrail.Transactions;
import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;
import jakarta.transaction.Transaction;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.Consumer;

/** Tells a follower what becomes of a JTA transaction that calls have joined. */
final class Completion implements Synchronization {
  record Key(Transaction transaction, Object registry) {}

  final Transactions.Follower follower;
  private final Enlisted enlisted;
  private final Consumer<Completion> forget;
  private boolean inCall;
  private boolean endedInCall;

  Completion(Transactions.Follower follower, Enlisted enlisted, Consumer<Completion> forget) {
    this.follower = follower;
    this.enlisted = enlisted;
    this.forget = forget;
  }

  /** Starts a call's use of the follower, and returns the connection that they share. */
  Connection enter() throws SQLException {
    synchronized (this) {
      inCall = true;
    }
    return enlisted.borrow();
  }

  synchronized void exit() {
    inCall = false;
    if (endedInCall) {
      endedInCall = false;
      end(false);
    }
  }

  /** A call from a later synchronization gets a follower of its own. */
  @Override
  public void beforeCompletion() {
    forget.accept(this);
    follower.beforeEnd();
    enlisted.release();
  }

  /** After a timeout this runs on the manager's thread, perhaps while a call uses the follower. */
  @Override
  public synchronized void afterCompletion(int status) {
    if (inCall) {
      endedInCall = true;
    } else {
      end(status == Status.STATUS_COMMITTED);
    }
  }

  void end(boolean committed) {
    forget.accept(this);
    enlisted.release();
    follower.afterEnd(committed);
  }
}
