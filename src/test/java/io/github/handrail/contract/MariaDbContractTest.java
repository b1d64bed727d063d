package io.github.handrail.contract;

import io.github.handrail.support.Database;

class MariaDbContractTest extends Contract
    implements RowLockContract,
        ServerContract,
        SilentNetworkContract,
        ProcedureContract,
        ImplicitCommitContract,
        MariaDbContract {
  MariaDbContractTest() {
    super(Database.MARIADB);
  }
}
