package io.github.handrail.contract;

class MariaDbNoAutoCommitContractTest extends MariaDbContractTest {
  @Override
  protected boolean poolAutoCommit() {
    return false;
  }
}
