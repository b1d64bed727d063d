package io.github.handrail.contract;

class H2NoAutoCommitContractTest extends H2ContractTest {
  @Override
  protected boolean poolAutoCommit() {
    return false;
  }
}
