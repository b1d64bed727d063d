package io.github.handrail.contract;

import io.github.handrail.support.Database;

class SpringH2ContractTest extends SpringContract
    implements JoinRaceContract, RowLockContract, ImplicitCommitContract {
  SpringH2ContractTest() {
    super(Database.H2);
  }
}
