package io.github.handrail.contract;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.handrail.IdempotencyOptions;
import io.github.handrail.support.Database;
import org.junit.jupiter.api.Test;

/** Handrail has no dialect for HSQLDB, so this shows what any unknown database gets. */
class HsqldbContractTest extends Contract {
  HsqldbContractTest() {
    super(Database.HSQLDB);
  }

  /** It cannot store keys at all, and says so at the start. */
  @Test
  @Override
  public void refusesAnIdempotencyKeyInsideATransaction(Rig rig) {
    rig.builder.idempotency(IdempotencyOptions.defaults().withCreateTable(true));

    assertThatThrownBy(rig::registry).rootCause().hasMessageContaining("Idempotency keys need");
  }
}
