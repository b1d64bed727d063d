package io.github.handrail.spring;

import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Runs a check after the application's {@code beforeCompletion} callbacks. Spring commits even if a
 * statement in one of those has failed, which on PostgreSQL saves nothing.
 */
final class LastCallback implements TransactionSynchronization {
  private final Runnable check;

  private LastCallback(Runnable check) {
    this.check = check;
  }

  /**
   * Call it from {@code beforeCommit}: callbacks run in the order in which they were registered.
   */
  static void register(Runnable check) {
    TransactionSynchronizationManager.registerSynchronization(new LastCallback(check));
  }

  @Override
  public void beforeCompletion() {
    check.run();
  }
}
