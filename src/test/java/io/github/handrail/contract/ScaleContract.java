package io.github.handrail.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.CallOptions;
import io.github.handrail.Cancellation;
import io.github.handrail.Result;
import io.github.handrail.contract.Rig.Op;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Deep nesting and many savepoints stay cheap: work that grew faster would take hours here. */
public interface ScaleContract {
  @Test
  @Timeout(120)
  default void passesACancellationDownManyNestedCalls(Rig rig) {
    var self = new AtomicReference<Op>();
    var shared = Cancellation.create();
    self.set(
        rig.handler()
            .returns(
                (depth, ctx) -> {
                  rig.query(ctx, "select id from accounts");
                  var down = CallOptions.defaults().withCancellation(ctx.cancellation());
                  return depth == 240 ? Result.ok() : self.get().call(depth + 1, down);
                })
            .register());

    Rig.assertSuccess(self.get().call(1, Rig.NEVER_SLOW.withCancellation(shared)));
  }

  @Test
  default void leavesASharedCancellationAloneWhenAHandlerFiresItsOwn(Rig rig) {
    CallOptions shared = CallOptions.defaults().withCancellation(Cancellation.create());
    Op quitter = rig.handler().does(ctx -> ctx.cancellation().cancel()).register();

    Rig.assertFailure(quitter.call(1, shared), "CANCELED");

    rig.assertCommitted(rig.handler().insertsId().register().call(2, shared), 2);
  }

  @Test
  default void stopsWaitingForThePoolAtTheDeadline(Rig rig) throws SQLException {
    rig.usePoolOfOne();
    rig.configurePool(config -> config.setConnectionTimeout(600_000));
    Op op = rig.handler().insertsId().register();

    try (Connection taken = rig.pool().getConnection()) {
      Result<Void> result = op.call(1, Rig.NEVER_SLOW.withTimeout(Duration.ofMillis(100)));

      assertThat(Thread.interrupted()).as("interrupt flag").isFalse();
      assertThat(taken.isClosed()).isFalse();
      rig.assertUnavailable(result, "DEADLINE_EXCEEDED");
    }
  }
}
