package io.github.handrail.bench;

import java.sql.SQLException;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Spring's {@code TransactionTemplate}, with no context and no proxies. */
final class WithLeanSpring extends Contender.Peer {
  private final TransactionTemplate transactions;

  WithLeanSpring(Rig rig) {
    super(rig);
    transactions = new TransactionTemplate(new JdbcTransactionManager(rig.dataSource()));
  }

  static String runInCurrentTransaction(Rig rig, String input) {
    try {
      return rig.work().run(DataSourceUtils.getConnection(rig.dataSource()), input);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public String call(String input) throws Exception {
    chores.checkScope();
    return chores.observe(() -> transactions.execute(status -> placeOrder(input)));
  }

  private String placeOrder(String input) {
    if (chores.hasHook()) {
      TransactionSynchronizationManager.registerSynchronization(
          new TransactionSynchronization() {
            @Override
            public void afterCommit() {
              chores.startHook(input);
            }
          });
    }
    return runInCurrentTransaction(rig, input);
  }
}
