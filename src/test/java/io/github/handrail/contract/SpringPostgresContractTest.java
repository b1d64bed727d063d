package io.github.handrail.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.Result;
import io.github.handrail.contract.Rig.Op;
import io.github.handrail.support.Database;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class SpringPostgresContractTest extends SpringContract
    implements JoinRaceContract,
        RowLockContract,
        ServerContract,
        SilentJoinContract,
        TransactionalDdlContract,
        PostgresContract {
  SpringPostgresContractTest() {
    super(Database.POSTGRESQL);
  }

  @Test
  void letsTheOwnerCommitBeforeDiscardingAConnectionThatAJoinedCallLeftUnfit(Rig rig) {
    rig.usePoolOfOne();
    Op good = rig.handler().insertsId().register();
    Op locking =
        rig.handler()
            .does(ctx -> rig.update(ctx, "select pg_advisory_lock(pg_backend_pid())"))
            .returns((id, ctx) -> Result.conflict())
            .register();
    List<Long> sessions = new ArrayList<>();
    Runnable look =
        () -> sessions.add(spring().jdbc.queryForObject("select pg_backend_pid()", Long.class));

    asOwner(
        status -> {
          look.run();
          Rig.assertFailure(locking.call(1), "CONFLICT");
          Rig.assertSuccess(good.call(2));
        });
    look.run();

    rig.assertRowsAndHooks(2);
    assertThat(sessions).doesNotHaveDuplicates();
  }
}
