package io.github.handrail.contract;

import io.github.handrail.support.Database;

class SqliteContractTest extends Contract implements TransactionalDdlContract, SqliteContract {
  SqliteContractTest() {
    super(Database.SQLITE);
  }
}
