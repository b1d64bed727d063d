package io.github.handrail.contract;

import io.github.handrail.support.Database;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

class JpaPostgresContractTest extends JpaContract
    implements RowLockContract, ServerContract, SilentJoinContract {
  JpaPostgresContractTest() {
    super(Database.POSTGRESQL);
  }

  /** Hibernate marks the transaction at any error of PostgreSQL's, a missed lock included. */
  @Test
  @Override
  public void commitsTheRestAfterANestedCallMissesALock(Rig rig) throws SQLException {
    jpa().hidesErrorsFromJpa = true;
    RowLockContract.super.commitsTheRestAfterANestedCallMissesALock(rig);
  }
}
