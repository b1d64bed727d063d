package io.github.handrail.contract;

import io.github.handrail.support.Database;

class H2ContractTest extends Contract implements RowLockContract, ImplicitCommitContract {
  H2ContractTest() {
    super(Database.H2);
  }
}
