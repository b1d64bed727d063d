package io.github.handrail;

import static java.util.Objects.requireNonNull;

import io.github.handrail.internal.jdbc.GuardException;
import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Lets jOOQ, Jdbi, MyBatis or plain repositories join a call without being handed its connection.
 * On a thread that is running a handler or a hook it gives {@link HandlerContext#connection()};
 * anywhere else, the pool's own. Make it first, and give it to both the registry's builder and the
 * repositories.
 */
public final class TransactionAwareDataSource implements DataSource {
  final DataSource pool;

  private TransactionAwareDataSource(DataSource pool) {
    this.pool = pool;
  }

  /**
   * Wraps a pool, unless it is wrapped already.
   *
   * @throws MisuseException if {@code pool} is another wrapper around a data source of this class
   */
  public static TransactionAwareDataSource of(DataSource pool) {
    if (pool instanceof TransactionAwareDataSource aware) {
      return aware;
    } else if (hidesOne(requireNonNull(pool, "pool"))) {
      throw new MisuseException(
          "A TransactionAwareDataSource must be the outermost wrapper, or repositories would not join the call. Put the other wrapper between it and the pool.");
    }
    return new TransactionAwareDataSource(pool);
  }

  private static boolean hidesOne(DataSource source) {
    try {
      return source.isWrapperFor(TransactionAwareDataSource.class);
    } catch (SQLException | RuntimeException unsupported) {
      return false;
    }
  }

  @Override
  public Connection getConnection() throws SQLException {
    Frame frame = activeFrame();
    return frame == null ? pool.getConnection() : frame.usableSession().loan();
  }

  /** Refused during a call, whose transaction another login could not join. */
  @Override
  public Connection getConnection(String user, String password) throws SQLException {
    if (activeFrame() != null) {
      throw GuardException.misuse(
          "A connection with other credentials cannot join the call. Use getConnection().");
    }
    return pool.getConnection(user, password);
  }

  private @Nullable Frame activeFrame() {
    for (Frame frame = Frame.current(); frame != null; frame = frame.parent) {
      if (frame.session != null
          && (frame.database().uses(pool) || frame.services().database.uses(pool))) {
        // Another transaction owner may be borrowing the call's connection through this object.
        return frame.session instanceof Transaction open && open.isBeginning() ? null : frame;
      }
    }
    return null;
  }

  @Override
  public <T> T unwrap(Class<T> type) throws SQLException {
    return type.isInstance(this) ? type.cast(this) : pool.unwrap(type);
  }

  @Override
  public boolean isWrapperFor(Class<?> type) throws SQLException {
    return type.isInstance(this) || pool.isWrapperFor(type);
  }

  @Override
  public @Nullable PrintWriter getLogWriter() throws SQLException {
    return pool.getLogWriter();
  }

  @Override
  public void setLogWriter(@Nullable PrintWriter out) throws SQLException {
    pool.setLogWriter(out);
  }

  @Override
  public int getLoginTimeout() throws SQLException {
    return pool.getLoginTimeout();
  }

  @Override
  public void setLoginTimeout(int seconds) throws SQLException {
    pool.setLoginTimeout(seconds);
  }

  @Override
  public java.util.logging.Logger getParentLogger() throws SQLFeatureNotSupportedException {
    return pool.getParentLogger();
  }
}
