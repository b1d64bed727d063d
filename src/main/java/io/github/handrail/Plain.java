package io.github.handrail;

import io.github.handrail.internal.jdbc.Lease;
import java.sql.Connection;
import java.sql.SQLException;

/** Handrail as the owner of its own transaction. */
record Plain(Lease lease) implements Transactions.Handle {
  @Override
  public Connection connection() {
    return lease.connection;
  }

  @Override
  public boolean share(Connection guarded, Transactions.Checks checks) {
    return true;
  }

  @Override
  public boolean needsOnlyTheConnectionsCommit() {
    return true;
  }

  @Override
  public Transactions.Outcome commit() throws SQLException {
    lease.commit();
    return Transactions.Outcome.COMMITTED;
  }

  @Override
  public void rollback() throws SQLException {
    lease.rollback();
  }

  @Override
  public void close() throws SQLException {
    lease.close();
  }
}
