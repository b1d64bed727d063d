package io.github.handrail.contract;

import io.github.handrail.support.Database;

class JpaPostgresContractTest extends JpaContract {
  JpaPostgresContractTest() {
    super(Database.POSTGRESQL);
  }
}
