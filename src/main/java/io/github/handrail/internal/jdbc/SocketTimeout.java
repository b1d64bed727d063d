package io.github.handrail.internal.jdbc;

import java.sql.Connection;
import java.sql.SQLException;

/**
 * Keeps a connection's network timeout at the time that its call has left. That ends a silent wait
 * with no help from another thread, even where a driver's abort blocks.
 */
final class SocketTimeout {
  private static final int UNKNOWN = -1;

  /** A timeout that is this close to the wanted one is left as it is. */
  private static final int SLACK_MILLIS = 100;

  private final Connection connection;
  private boolean supported = true;
  private int original = UNKNOWN;
  private int current;

  SocketTimeout(Connection connection) {
    this.connection = connection;
  }

  /** Takes {@code Long.MAX_VALUE} for no limit. The application's own limit is never raised. */
  void limitTo(long nanos) {
    if (!supported || (nanos == Long.MAX_VALUE && original == UNKNOWN)) {
      return;
    }
    try {
      if (original == UNKNOWN) {
        original = connection.getNetworkTimeout();
        current = original;
      }
      long millis = nanos / 1_000_000 + 1;
      boolean own = millis > Integer.MAX_VALUE || (original > 0 && original < millis);
      int wanted = own ? original : (int) millis;
      if (wanted != current && (own || wanted > current || current - wanted > SLACK_MILLIS)) {
        connection.setNetworkTimeout(Runnable::run, wanted);
        current = wanted;
      }
    } catch (SQLException closedOrUnsupported) {
      supported = false; // The step that follows reports a closed connection.
    }
  }

  void restore() {
    limitTo(Long.MAX_VALUE);
  }
}
