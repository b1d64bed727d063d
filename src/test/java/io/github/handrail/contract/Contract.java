package io.github.handrail.contract;

import io.github.handrail.support.TestDatabase;

/**
 * What holds on every database. Each topic is an interface of tests; a subclass names its database
 * and adds the topics that need more, such as row locks or a network.
 */
public abstract class Contract extends Rigged
    implements CommitContract,
        AutoCommitContract,
        GuardContract,
        SqlTextContract,
        SavepointContract,
        NestingContract,
        NestingModelContract,
        FailureContract,
        CancellationContract,
        QueryContract,
        RetryContract,
        QueuedWriteContract,
        ScaleContract,
        FaultContract,
        DataSourceContract {
  protected Contract(TestDatabase.Source source) {
    super(source);
  }
}
