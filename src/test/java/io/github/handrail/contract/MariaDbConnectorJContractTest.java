package io.github.handrail.contract;

import io.github.handrail.support.Database;

class MariaDbConnectorJContractTest extends Contract
    implements RowLockContract, ServerContract, ProcedureContract, ImplicitCommitContract {
  MariaDbConnectorJContractTest() {
    super(Database.MARIADB_WITH_CONNECTOR_J);
  }
}
