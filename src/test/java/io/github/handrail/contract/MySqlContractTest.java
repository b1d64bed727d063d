package io.github.handrail.contract;

import io.github.handrail.support.Database;

class MySqlContractTest extends Contract
    implements RowLockContract,
        ServerContract,
        SilentNetworkContract,
        ProcedureContract,
        ImplicitCommitContract {
  MySqlContractTest() {
    super(Database.MYSQL);
  }
}
