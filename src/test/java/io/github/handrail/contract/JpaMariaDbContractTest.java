package io.github.handrail.contract;

import io.github.handrail.support.Database;

class JpaMariaDbContractTest extends JpaContract
    implements RowLockContract,
        ServerContract,
        SilentJoinContract,
        ProcedureContract,
        ImplicitCommitContract {
  JpaMariaDbContractTest() {
    super(Database.MARIADB);
  }
}
