package io.github.handrail.contract;

import io.github.handrail.support.Database;

class SpringMySqlContractTest extends SpringContract
    implements JoinRaceContract,
        RowLockContract,
        ServerContract,
        SilentJoinContract,
        ImplicitCommitContract {
  SpringMySqlContractTest() {
    super(Database.MYSQL);
  }
}
