package io.github.handrail.contract;

class MySqlNoAutoCommitContractTest extends MySqlContractTest {
  @Override
  protected boolean poolAutoCommit() {
    return false;
  }
}
