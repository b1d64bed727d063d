package io.github.handrail.contract;

import io.github.handrail.support.Database;

class SpringMariaDbContractTest extends SpringContract
    implements RowLockContract, ServerContract, ImplicitCommitContract, MariaDbContract {
  SpringMariaDbContractTest() {
    super(Database.MARIADB);
  }
}
