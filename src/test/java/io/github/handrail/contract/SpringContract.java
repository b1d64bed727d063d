package io.github.handrail.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.Result;
import io.github.handrail.contract.Rig.Op;
import io.github.handrail.support.Database;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.transaction.support.TransactionTemplate;

/** The whole contract with JdbcTemplate. The overrides are where Spring makes it differ. */
abstract class SpringContract extends Contract implements SpringRules, JoinModelContract {
  private SpringStack stack;

  SpringContract(Database kind) {
    super(kind);
  }

  @Override
  protected Stack newStack() {
    stack = new SpringStack();
    return stack;
  }

  @Override
  public SpringStack spring() {
    return stack;
  }

  @Test
  void commitsTheRestAfterANestedCallsTransactionalBeanThrew(Rig rig) {
    rig.assertCommitted(callAfterANestedCallsTransactionalBeanThrew(rig), 1);
  }

  final Result<Void> callAfterANestedCallsTransactionalBeanThrew(Rig rig) {
    Op inner =
        rig.handler()
            .insertsId()
            .does(
                ctx ->
                    new TransactionTemplate(spring().manager)
                        .executeWithoutResult(
                            status -> {
                              throw new IllegalStateException();
                            }))
            .register();

    return rig.handler()
        .insertsId()
        .does(ctx -> Rig.assertFailure(inner.call(2), "UNHANDLED_EXCEPTION"))
        .call(1);
  }

  @Test
  void neverDeliversTheEventOfANestedFailure(Rig rig) {
    List<Integer> delivered = new ArrayList<>();
    Op inner =
        rig.handler()
            .insertsId()
            .returns(
                (id, ctx) -> {
                  SpringRules.onceCommitted(() -> delivered.add(id));
                  return id == 2 ? Result.conflict() : Result.ok();
                })
            .register();

    rig.assertRolledBack(rig.handler().insertsId().does(ctx -> inner.call(2)).call(1), "CONFLICT");
    rig.assertCommitted(rig.handler().insertsId().does(ctx -> inner.call(3)).call(1), 1, 3);
    assertThat(delivered).containsExactly(3);
  }

  /** Spring's code joins unseen, so the transaction has to be there for authorize. */
  @Test
  @Override
  public void holdsNoConnectionForValidateOrAnAuthorizeThatNeedsNone(Rig rig) {
    List<Integer> borrowed = new ArrayList<>();
    Op op =
        rig.handler()
            .insertsId()
            .validate(
                id -> {
                  borrowed.add(rig.borrowedConnections());
                  return List.of();
                })
            .authorize(
                (id, ctx) -> {
                  rig.insert(ctx, 2);
                  return Result.forbidden();
                })
            .register();

    rig.assertRolledBack(op.call(1), "FORBIDDEN");
    assertThat(borrowed).containsExactly(0);
  }

  @ParameterizedTest
  @CsvSource({"true, true", "true, false", "false, true", "false, false"})
  @Override
  public void tellsTheTruthWithAFaultAtEveryJdbcStep(boolean abovePool, boolean commits, Rig rig) {
    useTheMatrixsIsolationLevel(rig);
    super.tellsTheTruthWithAFaultAtEveryJdbcStep(abovePool, commits, rig);
  }

  /** Spring leaves the level changed if changing it throws, and the steps would then differ. */
  private static void useTheMatrixsIsolationLevel(Rig rig) {
    rig.configurePool(config -> config.setTransactionIsolation("TRANSACTION_SERIALIZABLE"));
  }
}
