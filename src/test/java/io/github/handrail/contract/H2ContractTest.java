package io.github.handrail.contract;

import io.github.handrail.contract.Rig.Op;
import io.github.handrail.support.Database;
import io.github.handrail.support.Faults;
import java.sql.Connection;
import org.junit.jupiter.api.Test;

class H2ContractTest extends Contract implements RowLockContract, ImplicitCommitContract {
  H2ContractTest() {
    super(Database.H2);
  }

  /** H2 clears the flag, and its error is that of a lock timeout. */
  @Test
  void rollsBackWhenAnInterruptEndsALockWait(Rig rig) throws Exception {
    Dialect.setLockTimeout(rig, 50_000);
    Faults jdbc = rig.faultsAbovePool();
    Op op = rig.handler().insertsId().does(ctx -> rig.update(ctx, Dialect.credit(1))).register();
    jdbc.before(Faults.sql("update"), () -> Thread.currentThread().interrupt());

    try (Connection rival = Dialect.lockAccount(rig)) {
      rig.assertUnavailable(Background.start(() -> op.call(1)).join(), "DB_TIMEOUT");
      rival.rollback();
    }
  }
}
