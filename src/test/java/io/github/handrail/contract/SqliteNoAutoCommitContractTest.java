package io.github.handrail.contract;

class SqliteNoAutoCommitContractTest extends SqliteContractTest {
  @Override
  protected boolean poolAutoCommit() {
    return false;
  }
}
