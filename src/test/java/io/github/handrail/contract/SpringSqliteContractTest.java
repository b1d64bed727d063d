package io.github.handrail.contract;

import io.github.handrail.support.Database;

class SpringSqliteContractTest extends SpringContract
    implements TransactionalDdlContract, SqliteContract {
  SpringSqliteContractTest() {
    super(Database.SQLITE);
  }
}
