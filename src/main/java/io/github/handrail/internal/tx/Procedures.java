package io.github.handrail.internal.tx;

import static java.util.Objects.requireNonNull;

import io.github.handrail.internal.dialect.Probe;
import io.github.handrail.internal.dialect.SqlFault;
import io.github.handrail.internal.jdbc.Guard;
import io.github.handrail.internal.jdbc.GuardException;
import io.github.handrail.internal.jdbc.Threads;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Notices a stored procedure that commits or rolls back. It plants a probe before the call, and
 * looks for it before anything else is sent, by which time the procedure's results have been read.
 */
final class Procedures {
  /** No registry's mark has a negative slot. */
  private static final int MARK_SLOT = -1;

  private final Guard guard;
  private final TransactionState state;
  private final boolean keyed;

  /** A deadlock removes the probe, as a commit does. Only a commit leaves this. Null in a query. */
  private final @Nullable Mark mark;

  private @Nullable Probe probe;

  Procedures(Guard guard, TransactionState state, boolean query, boolean keyed) {
    this.guard = guard;
    this.state = state;
    this.keyed = keyed;
    this.mark = query ? null : new Mark(MARK_SLOT);
  }

  void beforeCall() throws SQLException {
    guard.send(
        () -> {
          if (mark != null) {
            mark.write(guard.lease, 1);
          }
          probe = guard.dialect.plantProbe(guard.raw);
        });
  }

  /** Records it if the last procedure ended the transaction, or may have. Never throws. */
  void check() {
    Probe planted = probe;
    probe = null;
    if (planted != null) {
      Threads.cleanUp(() -> guard.send(() -> lookFor(planted)), this::cannotTell);
    }
  }

  private void lookFor(Probe planted) throws SQLException {
    if (planted.survived()) {
      return;
    }
    Throwable loss = state.loss();
    if (loss == null) {
      state.doubt(GuardException.endedByProcedure());
    } else if (SqlFault.in(loss) != SqlFault.CONFLICT
        || (mark != null && mark.read(guard.lease, 1) > 0)) {
      cannotTell(loss);
    }
  }

  private void cannotTell(Throwable reason) {
    state.lose(reason);
    if (mark != null) {
      state.doubt(GuardException.lostInProcedure(requireNonNull(state.loss()), keyed));
    }
  }
}
