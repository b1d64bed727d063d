package io.github.handrail;

import java.sql.SQLException;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.ForkJoinWorkerThread;
import org.jspecify.annotations.Nullable;

/** The rules for a handler that is called from another. */
final class Nesting {
  private Nesting() {}

  /**
   * Returns the transaction that the call joins, or null if it is outermost.
   *
   * @throws MisuseException if it cannot run where it was called
   */
  static @Nullable Transaction join(Call<?, ?> call) {
    Transaction joined = null;
    for (Frame frame = call.parent; frame != null; frame = frame.parent) {
      if (frame instanceof Call<?, ?> outer && isOpen(outer.session)) {
        check(call, outer);
        if (joined == null && outer.services == call.services) {
          joined = outer.session instanceof Transaction transaction ? transaction : null;
        }
      }
    }
    if (joined != null && isInAnotherTask()) {
      throw refusal(
          call,
          joined.root,
          "it is in a fork-join task, which may have come to that handler's thread by chance and"
              + " would be rolled back unawares. Call it directly, or give the tasks an executor"
              + " that is no ForkJoinPool");
    }
    return joined;
  }

  /** A fork-join worker that waits inside a handler runs other tasks meanwhile, even strangers'. */
  private static boolean isInAnotherTask() {
    return Thread.currentThread() instanceof ForkJoinWorkerThread
        && StackWalker.getInstance()
            .walk(
                frames ->
                    frames
                        .map(StackWalker.StackFrame::getClassName)
                        .takeWhile(name -> !name.startsWith(Steps.class.getName()))
                        .anyMatch(ForkJoinTask.class.getName()::equals));
  }

  private static boolean isOpen(Frame.@Nullable Session session) {
    return session instanceof Transaction transaction ? transaction.isCurrent() : session != null;
  }

  private static void check(Call<?, ?> call, Call<?, ?> outer) {
    boolean mutation = call.self.kind == HandlerKind.MUTATION;
    if (mutation && outer.checking) {
      throw refusal(
          call, outer, "a mutation cannot run in validate or authorize. Call it from execute");
    } else if (!(outer.session instanceof Transaction)) {
      return;
    } else if (call.self.kind == HandlerKind.NON_TRANSACTIONAL) {
      throw refusal(
          call,
          outer,
          "a non-transactional handler's effects cannot be rolled back with the transaction. Call"
              + " it from afterCommit, or from another non-transactional handler");
    } else if (mutation && outer.isReadOnly()) {
      throw refusal(call, outer, "a query never commits. Make the caller a mutation");
    } else if (mutation && outer.services != call.services) {
      throw refusal(
          call,
          outer,
          "another registry's mutation would commit on its own. Register both handlers in one"
              + " registry, or call it from afterCommit");
    } else if (call.options.key != null) {
      throw refusal(
          call,
          outer,
          "an idempotency key cannot be claimed inside a transaction. Give the key to the"
              + " outermost call");
    }
  }

  static void checkIsolation(Call<?, ?> call, Transaction transaction) throws SQLException {
    Integer wanted = call.settings.isolation;
    if (wanted == null) {
      return;
    }
    Integer set = transaction.root.settings.isolation;
    if (wanted > (set != null ? set : transaction.connection().getTransactionIsolation())) {
      throw refusal(
          call,
          transaction.root,
          "it needs a stronger isolation level than the transaction has. Set withIsolation on the"
              + " outermost handler");
    }
  }

  private static MisuseException refusal(Call<?, ?> call, Call<?, ?> outer, String why) {
    return new MisuseException(
        call.self.name + " cannot be called from " + outer.self.name + ": " + why + ".");
  }
}
