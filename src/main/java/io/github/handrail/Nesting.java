package io.github.handrail;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.ForkJoinWorkerThread;
import org.jspecify.annotations.Nullable;

/** The rules for a handler that is called from another. */
final class Nesting {
  private Nesting() {}

  /** Returns the transaction that a call would join, or null if it is outermost. */
  static @Nullable Transaction enclosingTransaction(Frame frame) {
    for (Frame outer = frame.parent; outer != null; outer = outer.parent) {
      if (outer.services() == frame.services()
          && outer.database().uses(frame.database().pool)
          && outer.session instanceof Transaction transaction
          && transaction.isCurrent()) {
        return transaction;
      }
    }
    return null;
  }

  /** Throws a {@link MisuseException} if the call cannot run where it was called. */
  static void check(Frame frame, @Nullable Transaction enclosing) {
    for (Frame outer = frame.parent; outer != null; outer = outer.parent) {
      if (outer.session instanceof Transaction open ? open.isCurrent() : outer.session != null) {
        checkAgainst(frame, outer);
        if (enclosing != null && outer.session instanceof Transaction) {
          break; // That call passed the same checks against the frames beneath it.
        }
      }
    }
    if (enclosing != null && isInAnotherTask()) {
      throw refusal(
          frame.call,
          enclosing.root,
          "it is in a fork-join task, which may have come to that handler's thread by chance and"
              + " would be rolled back unawares. Call it directly, or give the tasks an executor"
              + " that is no ForkJoinPool");
    }
  }

  /** A fork-join worker that waits inside a handler runs other tasks meanwhile, even strangers'. */
  private static boolean isInAnotherTask() {
    return Thread.currentThread() instanceof ForkJoinWorkerThread
        && StackWalker.getInstance()
            .walk(
                frames ->
                    frames
                        .map(StackWalker.StackFrame::getClassName)
                        .takeWhile(name -> !name.equals(InterceptorChain.class.getName()))
                        .anyMatch(ForkJoinTask.class.getName()::equals));
  }

  private static void checkAgainst(Frame frame, Frame outer) {
    Call<?, ?> call = frame.call;
    boolean mutation = call.self.kind == HandlerKind.MUTATION;
    if (mutation && outer.phase == Frame.Phase.CHECKING) {
      throw refusal(
          call, outer, "a mutation cannot run in validate or authorize. Call it from execute");
    } else if (!(outer.session instanceof Transaction)) {
      return;
    } else if (call.self.kind == HandlerKind.NON_TRANSACTIONAL) {
      if (outer.call.self.kind == HandlerKind.NON_TRANSACTIONAL && call.key == null) {
        return; // The caller has a transaction only to undo what the checks of its replay write.
      }
      throw refusal(
          call,
          outer,
          "a non-transactional handler's effects cannot be rolled back with the transaction. Call"
              + " it from afterCommit, or from another non-transactional handler");
    } else if (mutation && outer.call.isReadOnly()) {
      throw refusal(call, outer, "a query never commits. Make the caller a mutation");
    } else if (mutation && outer.services() != call.self.services) {
      throw refusal(
          call,
          outer,
          "another registry's mutation would commit on its own. Register both handlers in one"
              + " registry, or call it from afterCommit");
    } else if (mutation && !outer.database().uses(frame.database().pool)) {
      throw refusal(
          call,
          outer,
          "its request leads to another database, where it would commit on its own. Call it from afterCommit");
    } else if (mutation && call.key != null) {
      throw refusal(
          call,
          outer,
          "an idempotency key cannot be claimed inside a transaction. Give the key to the"
              + " outermost call");
    }
  }

  /** Fails the transaction of the handler that is running, as a failed statement would. */
  static void doomCaller(Throwable cause) {
    Frame caller = Frame.current();
    if (caller != null && caller.session instanceof Transaction open && open.isCurrent()) {
      open.state().fail(cause);
    }
  }

  static void checkIsolation(Call<?, ?> call, Transaction transaction) throws SQLException {
    Integer wanted = call.settings.isolation;
    Integer set = transaction.root.call.settings.isolation;
    if (wanted != null
        && wanted > (set != null ? set : transaction.connection().getTransactionIsolation())) {
      throw refusal(
          call,
          transaction.root,
          "it needs a stronger isolation level than the transaction has. Set withIsolation on the"
              + " outermost handler");
    }
  }

  static void checkIsolation(Call<?, ?> call, Connection foreign) throws SQLException {
    Integer wanted = call.settings.isolation;
    if (wanted != null && wanted > foreign.getTransactionIsolation()) {
      throw new MisuseException(
          call.self.name
              + " needs a stronger isolation level than the transaction that it was called in. Set"
              + " the isolation where that begins, as on the caller's @Transactional.");
    }
  }

  static void checkMayJoin(Call<?, ?> call, Transaction transaction) {
    if (transaction.joined != null && call.settings.needsOwnTransaction()) {
      throw refusal(
          call,
          transaction.root,
          "that handler has joined someone else's transaction, which withOwnTransactionRequired"
              + " forbids. Remove @Transactional from the caller");
    }
  }

  private static MisuseException refusal(Call<?, ?> call, Frame outer, String why) {
    return new MisuseException(
        call.self.name + " cannot be called from " + outer.call.self.name + ": " + why + ".");
  }
}
