package io.github.handrail.bench;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLWarning;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import javax.sql.DataSource;

/** Counts commits and does nothing else, so that only the pipeline is timed. */
abstract class StubDatabase implements DataSource {
  private static final DatabaseMetaData META_DATA = Subclasses.instantiate(MetaData.class);
  private static final Savepoint SAVEPOINT = Subclasses.instantiate(Mark.class);
  private static final Statement STATEMENT = Subclasses.instantiate(Idle.class);
  private static final Session PROTOTYPE = Subclasses.instantiate(Session.class);

  private final Queue<Session> sessions = new ConcurrentLinkedQueue<>();

  // One connection a thread: borrowing neither allocates nor contends.
  @SuppressWarnings("ThreadLocalUsage")
  private final ThreadLocal<Session> own = new ThreadLocal<>();

  static StubDatabase create() {
    return Subclasses.instantiate(StubDatabase.class);
  }

  @Override
  public Connection getConnection() {
    Session session = own.get();
    if (session == null) {
      session = PROTOTYPE.copy();
      own.set(session);
      sessions.add(session);
    }
    return session;
  }

  @Override
  public boolean isWrapperFor(Class<?> type) {
    return false;
  }

  /** Returns the commits so far. The calling threads must be at rest. */
  long commits() {
    return sessions.stream().mapToLong(session -> session.commits).sum();
  }

  abstract static class Session implements Connection, Cloneable {
    private boolean autoCommit = true;
    private long commits;

    Session copy() {
      try {
        return (Session) clone();
      } catch (CloneNotSupportedException e) {
        throw new AssertionError(e);
      }
    }

    @Override
    public boolean getAutoCommit() {
      return autoCommit;
    }

    @Override
    public void setAutoCommit(boolean autoCommit) {
      this.autoCommit = autoCommit;
    }

    @Override
    public void commit() {
      if (autoCommit) {
        throw new IllegalStateException("No transaction was begun");
      }
      commits++;
    }

    @Override
    public void rollback() {}

    @Override
    public void rollback(Savepoint savepoint) {}

    @Override
    public Savepoint setSavepoint() {
      return SAVEPOINT;
    }

    @Override
    public void releaseSavepoint(Savepoint savepoint) {}

    @Override
    public Statement createStatement() {
      return STATEMENT;
    }

    @Override
    public DatabaseMetaData getMetaData() {
      return META_DATA;
    }

    @Override
    public SQLWarning getWarnings() {
      return null;
    }

    @Override
    public int getNetworkTimeout() {
      return 0;
    }

    @Override
    public void setNetworkTimeout(Executor executor, int millis) {}

    @Override
    public boolean isReadOnly() {
      return false;
    }

    @Override
    public boolean isClosed() {
      return false;
    }

    @Override
    public void close() {}
  }

  abstract static class MetaData implements DatabaseMetaData {
    @Override
    public String getDatabaseProductName() {
      return "PostgreSQL";
    }

    @Override
    public String getDatabaseProductVersion() {
      return "15.1";
    }
  }

  abstract static class Idle implements Statement {
    @Override
    public boolean execute(String sql) {
      return false;
    }

    @Override
    public ResultSet executeQuery(String sql) {
      return Subclasses.instantiate(Setting.class);
    }

    @Override
    public void close() {}
  }

  /** The answer to Handrail's one question, which is whether the server sends warnings. */
  abstract static class Setting implements ResultSet {
    @Override
    public boolean next() {
      return true;
    }

    @Override
    public String getString(int column) {
      return "notice";
    }

    @Override
    public void close() {}
  }

  abstract static class Mark implements Savepoint {}
}
