package io.github.handrail.contract;

import static io.github.handrail.contract.Rig.DUPLICATE;
import static io.github.handrail.contract.Rig.swallow;
import static io.github.handrail.support.Faults.raise;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.HandlerOptions;
import io.github.handrail.HookOptions;
import io.github.handrail.Result;
import io.github.handrail.contract.Rig.Op;
import io.github.handrail.support.Faults;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Whichever JDBC step fails, the result, the rows and the hooks agree, and the pool stays clean.
 */
public interface FaultContract {
  @ParameterizedTest
  @CsvSource({"true, true", "true, false", "false, true", "false, false"})
  default void tellsTheTruthWithAFaultAtEveryJdbcStep(boolean abovePool, boolean commits, Rig rig) {
    new FaultMatrix(rig, abovePool, commits).run();
  }

  @Test
  default void discardsAConnectionThatCannotRollBack(Rig rig) throws SQLException {
    rig.usePoolOfOne();
    Faults driver = rig.faultsBeneathPool();
    Op op =
        rig.handler()
            .insertsId()
            .returns(
                (id, ctx) -> {
                  // Enough for the pool's own attempts to fail too.
                  for (int i = 0; i < 5; i++) {
                    driver.before(
                        Faults.rollback(), raise(new SQLException("no rollback", "HY000")));
                  }
                  return Result.conflict();
                })
            .register();

    Result<Void> result = op.call(1);
    driver.reset();
    rig.commitAsTheNextBorrower();

    rig.assertRolledBack(result, "CONFLICT");
    rig.assertCommitted(rig.handler().insertsId().call(2), 2);
  }

  @Test
  default void keepsTheFirstErrorWhenTheRollbackFailsToo(Rig rig) {
    Faults jdbc = rig.faultsAbovePool();
    Op op =
        rig.handler()
            .insertsId()
            .does(
                ctx -> {
                  jdbc.before(Faults.rollback(), raise(new SQLException("gone", "08006")));
                  throw new TimeoutException();
                })
            .register();

    rig.assertUnavailable(op.call(1), "DOWNSTREAM_TIMEOUT");
    assertThat(jdbc.isSpent()).isTrue();
  }

  @Test
  default void runsNoHookOfAFailedCommitAtTheNextOne(Rig rig) {
    rig.usePoolOfOne();
    Faults jdbc = rig.faultsAbovePool();
    Op inner = rig.handler().insertsId().register();
    Op op = rig.handler().insertsId().does(ctx -> inner.call(2).orElseThrow()).register();
    jdbc.before(Faults.commit(), raise(new SQLException("no commit", "HY000")));

    rig.assertUnknown(op.call(1));
    rig.assertCommitted(inner.call(3), 3);
  }

  @Test
  default void givesBackTheHooksPlaceAfterEveryKindOfFailure(Rig rig) {
    rig.builder.defaults(
        HandlerOptions.defaults().withHooks(HookOptions.defaults().withCapacity(1)));
    Faults jdbc = rig.faultsAbovePool();
    Op op = rig.handler().insertsId().register();
    Op failingCaller =
        rig.handler()
            .insertsId()
            .does(
                ctx -> {
                  op.call(2).orElseThrow();
                  rig.update(ctx, DUPLICATE);
                })
            .register();

    for (var step :
        List.of(Faults.method("DataSource.getConnection"), Faults.sql("insert"), Faults.commit())) {
      for (Throwable fault : List.of(new SQLException("fault"), new LinkageError("fault"))) {
        jdbc.before(step, raise(fault));
        swallow(() -> op.call(1));
        assertThat(jdbc.isSpent()).isTrue();
      }
    }
    rig.assertRolledBack(failingCaller.call(1), "UNIQUE_VIOLATION");

    rig.assertCommitted(op.call(3), 3);
  }
}
