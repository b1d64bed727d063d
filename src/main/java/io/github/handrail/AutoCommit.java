package io.github.handrail;

import io.github.handrail.internal.jdbc.Database;
import io.github.handrail.internal.jdbc.Guard;
import io.github.handrail.internal.jdbc.Lease;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The connection of a hook or a non-transactional handler, borrowed on first use. */
final class AutoCommit implements Frame.Session {
  private final Frame frame;
  private @Nullable Lease lease;
  private @Nullable Guard guard;

  AutoCommit(Frame frame) {
    this.frame = frame;
  }

  @Override
  public Connection connection() throws SQLException {
    // A handler that shared the connection may have had to discard it.
    if (guard == null || lease == null || lease.hasEnded()) {
      close();
      Lease borrowed = frame.lease();
      lease = borrowed;
      borrowed.useAutoCommit();
      guard = new Guard(frame.services.database, borrowed.connection(), borrowed, false, frame);
    }
    return guard.connection();
  }

  /** Returns the connection that it holds from the same pool and has not lent, if any. */
  @Nullable Lease leaseOf(Database database) {
    boolean holds = lease != null && !lease.hasEnded() && !lease.isLent();
    return holds && database.hasSamePool(frame.services.database) ? lease : null;
  }

  /** Never throws. */
  void close() {
    Lease held = lease;
    if (held == null) {
      return;
    }
    boolean interrupted = Interrupts.suspend();
    try (held) {
      if (guard != null) {
        guard.end();
      }
      held.endStrayTransaction();
    } catch (Throwable e) {
      frame.services.sinks.releaseFailed(e);
    } finally {
      lease = null;
      guard = null;
      Interrupts.resume(interrupted);
    }
  }
}
