package io.github.handrail.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.Result;
import io.github.handrail.contract.Rig.Op;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** PostgreSQL and SQLite roll DDL back, and can defer a constraint to the commit. */
public interface TransactionalDdlContract {
  @Test
  default void rollsBackDdlWithTheCall(Rig rig) {
    Op op =
        rig.handler()
            .insertsId()
            .returns(
                (id, ctx) -> {
                  rig.update(ctx, "create table lazy (id int)");
                  return id == 1 ? Result.conflict() : Result.ok();
                })
            .register();

    rig.assertRolledBack(op.call(1), "CONFLICT");
    rig.assertCommitted(op.call(2), 2);
  }

  @Test
  default void reportsADeferredConstraintAsADefiniteFailure(Rig rig) {
    rig.db.execute(
        "create table cards (account int references accounts deferrable initially deferred)");
    var executed = new AtomicBoolean();
    Op op =
        rig.handler()
            .insertsId()
            .does(
                ctx -> {
                  rig.update(ctx, "insert into cards values (9)");
                  executed.set(true);
                })
            .mapFailure(failure -> failure.withCode("WAS_" + failure.code(), "No such account."))
            .register();

    rig.assertRolledBack(op.call(1), "WAS_FOREIGN_KEY_VIOLATION");

    assertThat(executed).isTrue();
    // SQLite keeps its write lock after such a commit, until a rollback.
    rig.db.execute("drop table cards");
  }
}
