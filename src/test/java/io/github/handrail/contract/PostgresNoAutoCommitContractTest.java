package io.github.handrail.contract;

class PostgresNoAutoCommitContractTest extends PostgresContractTest {
  @Override
  protected boolean poolAutoCommit() {
    return false;
  }
}
