package io.github.handrail.contract;

import io.github.handrail.support.Database;

class JpaH2ContractTest extends JpaContract implements RowLockContract, ImplicitCommitContract {
  JpaH2ContractTest() {
    super(Database.H2);
  }
}
