package io.github.handrail.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.Result;
import io.github.handrail.contract.Rig.Op;
import io.github.handrail.support.Database;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The whole contract with JdbcTemplate. The overrides are where Spring makes it differ. */
abstract class SpringContract extends Contract {
  SpringContract(Database kind) {
    super(kind);
  }

  @Override
  protected Stack newStack() {
    return new SpringStack();
  }

  /** Spring's code joins unseen, so the transaction has to be there for authorize. */
  @Test
  @Override
  public void holdsNoConnectionForValidateOrAnAuthorizeThatNeedsNone(Rig rig) {
    List<Integer> borrowed = new ArrayList<>();
    Op op =
        rig.register(
            rig.draft()
                .validate(
                    id -> {
                      borrowed.add(rig.borrowedConnections());
                      return List.of();
                    })
                .authorize(
                    (id, ctx) -> {
                      rig.insert(ctx, 2);
                      return Result.forbidden();
                    }));

    rig.assertRolledBack(op.call(1), "FORBIDDEN");
    assertThat(borrowed).containsExactly(0);
  }

  static Stream<Named<Function<Rig, Op>>> optionsThatMeddle() {
    return GuardContract.meddlers().filter(each -> !each.getName().startsWith("a handler's"));
  }

  /** What a handler's own code changes on Spring's connection is left to the pool. */
  @ParameterizedTest
  @MethodSource("optionsThatMeddle")
  @Override
  public void returnsTheConnectionAsThePoolLentIt(Function<Rig, Op> meddler, Rig rig) {
    super.returnsTheConnectionAsThePoolLentIt(meddler, rig);
  }

  /** Spring leaves the isolation level changed if changing it throws, so it needs no change. */
  @ParameterizedTest
  @CsvSource({"true, true", "true, false", "false, true", "false, false"})
  @Override
  public void tellsTheTruthWithAFaultAtEveryJdbcStep(boolean abovePool, boolean commits, Rig rig) {
    rig.configurePool(config -> config.setTransactionIsolation("TRANSACTION_SERIALIZABLE"));
    super.tellsTheTruthWithAFaultAtEveryJdbcStep(abovePool, commits, rig);
  }
}
