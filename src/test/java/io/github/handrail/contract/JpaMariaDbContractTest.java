package io.github.handrail.contract;

import io.github.handrail.support.Database;

class JpaMariaDbContractTest extends JpaContract {
  JpaMariaDbContractTest() {
    super(Database.MARIADB);
  }
}
