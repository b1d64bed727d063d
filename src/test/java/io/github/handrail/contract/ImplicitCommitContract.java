package io.github.handrail.contract;

import static io.github.handrail.contract.Rig.assertSuccess;
import static io.github.handrail.contract.Rig.swallow;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.CallOptions;
import io.github.handrail.HandlerOptions;
import io.github.handrail.IdempotencyOptions;
import io.github.handrail.Result;
import io.github.handrail.contract.Rig.Op;
import io.github.handrail.contract.Rig.Work;
import io.github.handrail.support.Faults;
import io.github.handrail.support.Sql;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** On H2, MariaDB and MySQL, DDL commits the open transaction. */
public interface ImplicitCommitContract {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "create table lazy (id int)",
        "truncate table people",
        "alter table people add extra int",
        "/* tidy */ DROP table people"
      })
  default void refusesDdlInsideATransaction(String ddl, Rig rig) {
    rig.assertRefused(
        rig.handler().insertsId().does(ctx -> swallow(() -> rig.update(ctx, ddl))).call(1),
        "transaction");
  }

  @Test
  default void allowsDdlInANonTransactionalHandler(Rig rig) {
    Work migrate = ctx -> Sql.update(ctx.connection(), "create table migrated (id int)");

    assertSuccess(rig.handler().options(HandlerOptions.nonTransactional()).does(migrate).call(0));
    assertThat(rig.db.count("migrated")).isZero();
  }

  @Test
  default void createsTheKeyTableBeforeAnyCall(Rig rig) {
    rig.builder.idempotency(IdempotencyOptions.defaults().withCreateTable(true));
    Faults jdbc = rig.faultsAbovePool();
    Op op = rig.handler().insertsId().returns((id, ctx) -> Result.conflict()).register();
    jdbc.reset();

    rig.assertRolledBack(op.call(1, CallOptions.defaults().withIdempotencyKey("k")), "CONFLICT");
    assertThat(jdbc.steps()).anyMatch(Faults.sql("insert")).noneMatch(Faults.sql("create"));
  }
}
