package io.github.handrail.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import io.github.handrail.Result;
import io.github.handrail.contract.Rig.Op;
import io.github.handrail.support.Relay;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A silent network under Spring, where a call may also be inside the application's transaction. */
interface SilentJoinContract extends SilentNetworkContract, JoinContract {
  @Test
  default void stopsAJoinedCallThatMeetsSilenceAtItsSavepoint(Rig rig) {
    Relay relay = rig.useRelay();
    Op op = rig.handler().insertsId().register();
    rig.assertCommitted(op.call(1), 1); // So that a cold start takes none of the time.
    List<Result<Void>> results = new ArrayList<>();

    assertTimeoutPreemptively(
        TIMEOUT.plus(OVERRUN),
        () ->
            assertThatThrownBy(
                () ->
                    asOwner(
                        status -> {
                          relay.goSilent();
                          results.add(op.call(2, Rig.NEVER_SLOW.withTimeout(TIMEOUT)));
                        })));

    relay.close();
    assertThat(results).hasSize(1);
    Rig.assertFailure(results.get(0), "DEADLINE_EXCEEDED");
    rig.assertRowsAndHooks(1);
  }
}
