package io.github.handrail.contract;

import static io.github.handrail.contract.Rig.REQUEST;
import static io.github.handrail.contract.Rig.assertSuccess;
import static io.github.handrail.contract.Rig.swallow;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.HandlerOptions;
import io.github.handrail.Result;
import io.github.handrail.contract.Rig.Op;
import io.github.handrail.support.TestHandler;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Queries never commit a write, and a call runs at the isolation level that it asks for. */
public interface QueryContract {
  @Test
  default void returnsWhatAQueryRead(Rig rig) {
    var query =
        TestHandler.<Integer, List<Long>>of(
                "list",
                (unused, ctx) -> Result.ok(rig.query(ctx, "select id from accounts order by id")))
            .options(HandlerOptions.query())
            .register(rig.registry());

    assertThat(query.handle(0, REQUEST).orElseThrow()).containsExactly(1L, 2L);
  }

  @Test
  default void neverCommitsAQuerysWrite(Rig rig) {
    rig.usePoolOfOne();

    rig.handler().options(HandlerOptions.query()).does(ctx -> rig.insert(ctx, 1)).call(0);
    rig.handler()
        .options(HandlerOptions.query())
        .does(
            ctx -> {
              swallow(() -> ctx.connection().setReadOnly(false));
              swallow(() -> rig.insert(ctx, 2));
              swallow(() -> ctx.connection().commit());
            })
        .call(0);

    rig.assertCommitted(rig.handler().insertsId().call(3), 3);
  }

  @Test
  default void readsWhileAnotherTransactionWrites(Rig rig) throws SQLException {
    Op query =
        rig.handler()
            .options(HandlerOptions.query())
            .does(
                ctx ->
                    assertThat(rig.query(ctx, "select sum(balance) from accounts"))
                        .containsExactly(0L))
            .register();

    try (Connection rival = Dialect.lockAccount(rig)) {
      assertSuccess(query.call(0));
      rival.rollback();
    }
  }

  @Test
  default void repeatsAReadAtRepeatableRead(Rig rig) {
    assertThat(readsAroundACommit(rig, Connection.TRANSACTION_REPEATABLE_READ))
        .containsExactly(0L, 0L);
  }

  /** The balance as one query sees it before and after another transaction raises it. */
  static List<Long> readsAroundACommit(Rig rig, int isolation) {
    String read = "select balance from accounts where id = 1";
    List<Long> balances = new ArrayList<>();
    Op query =
        rig.handler()
            .options(HandlerOptions.query().withIsolation(isolation))
            .does(
                ctx -> {
                  balances.addAll(rig.query(ctx, read));
                  rig.db.execute(Dialect.credit(1));
                  balances.addAll(rig.query(ctx, read));
                })
            .register();
    assertSuccess(query.call(0));
    return balances;
  }
}
