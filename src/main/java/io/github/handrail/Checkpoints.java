package io.github.handrail;

import io.github.handrail.internal.dialect.Sql;
import io.github.handrail.internal.jdbc.Threads;
import java.util.concurrent.atomic.AtomicBoolean;

/** Undoes a nested or joined call, both in the database and in the memory of the owner. */
final class Checkpoints {
  private Checkpoints() {}

  /** Always tries the rollback. Returns false if the transaction must not commit now. */
  static boolean undo(
      Transactions.Checkpoint start, boolean wrote, Sql.Action rollbackToSavepoint) {
    var undone = new AtomicBoolean();
    Threads.cleanUp(() -> undone.set(start.rewind()), e -> undone.set(false));
    Threads.cleanUp(
        () -> {
          rollbackToSavepoint.run();
          undone.set(undone.get() && (!wrote || start.agreesWithDatabase()));
        },
        e -> undone.set(false));
    return undone.get();
  }

  static MisuseException queryLeftChanges(Call<?, ?> call) {
    return new MisuseException(
        call.self.name
            + " is a query, and left something in its caller's transaction that cannot be undone,"
            + " such as a changed entity or a rollback-only mark. Change a copy, or make it a"
            + " mutation.");
  }
}
