package io.github.handrail.contract;

import io.github.handrail.HandlerOptions;
import io.github.handrail.contract.Rig.Op;
import io.github.handrail.support.Database;
import org.junit.jupiter.api.Test;

class SpringSqliteContractTest extends SpringContract
    implements TransactionalDdlContract, SqliteContract {
  SpringSqliteContractTest() {
    super(Database.SQLITE);
  }

  /** Spring takes no write lock up front, so a writer that read first may lose, and says so. */
  @Test
  @Override
  public void queuesWritersThatReadFirst(Rig rig) {
    Op op =
        rig.handler()
            .options(HandlerOptions.mutation())
            .does(
                ctx -> {
                  rig.query(ctx, "select balance from accounts");
                  rig.db.execute(Dialect.credit(1));
                  rig.insert(ctx, 1);
                })
            .register();

    rig.assertRolledBack(op.call(1), "TRANSACTION_CONFLICT");
  }
}
