package io.github.handrail.contract;

import io.github.handrail.support.Database;

class PostgresContractTest extends Contract
    implements RowLockContract, ServerContract, TransactionalDdlContract, PostgresContract {
  PostgresContractTest() {
    super(Database.POSTGRESQL);
  }
}
