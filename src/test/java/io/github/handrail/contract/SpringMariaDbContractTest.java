package io.github.handrail.contract;

import io.github.handrail.support.Database;

class SpringMariaDbContractTest extends SpringContract
    implements JoinRaceContract,
        RowLockContract,
        ServerContract,
        SilentJoinContract,
        ProcedureContract,
        ImplicitCommitContract,
        MariaDbContract {
  SpringMariaDbContractTest() {
    super(Database.MARIADB);
  }
}
