package io.github.handrail.contract;

import io.github.handrail.support.Database;

class JpaMySqlContractTest extends JpaContract implements NestedLockContract {
  JpaMySqlContractTest() {
    super(Database.MYSQL);
  }
}
