package io.github.handrail;

import io.github.handrail.internal.jdbc.GuardException;
import io.github.handrail.internal.jdbc.Lease;
import io.github.handrail.internal.jdbc.Supervisor;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * A call or a hook that is running on a thread. Frames form a stack per thread, through which a
 * nested call and {@link TransactionAwareDataSource} find the connection in use.
 */
abstract class Frame implements HandlerContext, Supervisor {
  private static final ThreadLocal<@Nullable Frame> CURRENT = new ThreadLocal<>();

  final Services services;
  final RequestContext request;
  final Thread thread = Thread.currentThread();
  final @Nullable Frame parent = CURRENT.get();

  /** Where the connection comes from; null before the work starts and after it ends. */
  @Nullable Session session;

  /** Set before the frame is pushed. */
  String traceId = "";

  Frame(Services services, RequestContext request) {
    this.services = services;
    this.request = request;
  }

  static @Nullable Frame current() {
    return CURRENT.get();
  }

  /** Tells whether this frame or one beneath it is a registry's. */
  static boolean isWithin(@Nullable Frame innermost, Services services) {
    for (Frame frame = innermost; frame != null; frame = frame.parent) {
      if (frame.services == services) {
        return true;
      }
    }
    return false;
  }

  final void push() {
    CURRENT.set(this);
  }

  final void pop() {
    CURRENT.set(parent);
  }

  /** Borrows a connection, or shares one that this thread holds, so that it never holds two. */
  final Lease lease() throws SQLException {
    return services.database.lease(heldLease());
  }

  final @Nullable Lease heldLease() {
    Lease held = null;
    for (Frame frame = parent; frame != null && held == null; frame = frame.parent) {
      if (frame.session instanceof AutoCommit outer) {
        held = outer.leaseOf(services.database);
      }
    }
    return held;
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public final Connection connection() throws SQLException {
    Session open = session;
    if (open != null && thread == Thread.currentThread()) {
      return open.connection();
    }
    GuardException refusal = GuardException.inaccessible();
    if (open instanceof Transaction transaction) {
      transaction.forbidCommit(refusal);
    }
    throw refusal;
  }

  @Override
  public final RequestContext request() {
    return request;
  }

  @Override
  public final <T> T env(Class<T> type) {
    return services.env(type);
  }

  /** A frame's use of the database. */
  sealed interface Session permits Transaction, AutoCommit {
    Connection connection() throws SQLException;
  }
}
