package io.github.handrail.contract;

import io.github.handrail.HandlerContext;
import io.github.handrail.Registry;
import io.github.handrail.support.Database;
import io.github.handrail.support.Sql;
import java.sql.SQLException;
import java.util.List;
import javax.sql.DataSource;

/**
 * How an application owns its transactions and runs its SQL. This is plain JDBC; a subclass holds
 * another stack to the same contract. Each test gets a new one.
 */
public class Stack {
  /** Connects a registry to the test's pool. Called before any SQL runs. */
  public void connect(Registry.Builder registry, DataSource pool) {
    registry.dataSource(pool);
  }

  /** Returns a stack of the same kind for a second pool. Close it after the test. */
  Stack another(Database kind) {
    return new Stack();
  }

  void close() {}

  /** Tells whether a transaction can begin on the connection that a hook or a command holds. */
  boolean sharesAHeldConnection() {
    return true;
  }

  /** Runs a statement that returns no rows. */
  public void update(HandlerContext ctx, String sql) throws SQLException {
    Sql.update(ctx.connection(), sql);
  }

  /** Runs a query and returns its first column. */
  public List<Long> query(HandlerContext ctx, String sql) throws SQLException {
    return Sql.longs(ctx.connection(), sql);
  }
}
