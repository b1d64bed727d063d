package io.github.handrail.contract;

import static io.github.handrail.contract.Rig.assertFailure;
import static io.github.handrail.contract.Rig.assertSuccess;

import io.github.handrail.CallOptions;
import io.github.handrail.IdempotencyOptions;
import io.github.handrail.contract.Rig.Op;
import io.github.handrail.support.Signal;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Joined calls in two transactions that write at once. */
interface JoinRaceContract extends JoinContract {
  @Test
  default void leavesTheOwnerWholeWhenAnotherTransactionHoldsTheKey(Rig rig) throws Exception {
    CallOptions keyed = SpringRules.newKey(rig);
    rig.builder.idempotency(
        IdempotencyOptions.defaults()
            .withCreateTable(true)
            .withDuplicateWait(Duration.ofMillis(200)));
    Op op = rig.handler().insertsId().register();
    var claimed = new Signal();
    var refused = new Signal();
    var first =
        Background.start(
            () -> {
              asOwner(
                  status -> {
                    assertSuccess(op.call(1, keyed));
                    claimed.fire();
                    refused.await();
                  });
              return true;
            });
    claimed.await();

    try {
      asOwner(
          status -> {
            assertSuccess(op.call(2));
            assertFailure(op.call(1, keyed), "IDEMPOTENCY_IN_FLIGHT");
          });
    } finally {
      refused.fire();
      first.join();
    }

    rig.assertRowsAndHooks(1, 2);
  }
}
