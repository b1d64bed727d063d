package io.github.handrail.contract;

import io.github.handrail.support.Database;

class MariaDbContractTest extends Contract
    implements RowLockContract, ServerContract, ImplicitCommitContract {
  MariaDbContractTest() {
    super(Database.MARIADB);
  }
}
