package io.github.handrail.contract;

import io.github.handrail.support.Database;

class SpringPostgresContractTest extends SpringContract
    implements RowLockContract, ServerContract, TransactionalDdlContract, PostgresContract {
  SpringPostgresContractTest() {
    super(Database.POSTGRESQL);
  }
}
