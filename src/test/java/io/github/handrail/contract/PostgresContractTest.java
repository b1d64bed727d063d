package io.github.handrail.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.support.Database;
import io.github.handrail.support.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

class PostgresContractTest extends Contract
    implements RowLockContract,
        ServerContract,
        SilentNetworkContract,
        TransactionalDdlContract,
        PostgresContract {
  PostgresContractTest() {
    super(Database.POSTGRESQL);
  }

  @Test
  void restoresTheWholeSearchPathAfterAChangeOfSchema(Rig rig) throws SQLException {
    rig.usePoolOfOne();
    String path = rig.db.strings("select current_schema").get(0) + ", public";
    rig.configurePool(
        config -> {
          config.setConnectionInitSql("set search_path = " + path);
          config.setIsolateInternalQueries(true);
        });

    rig.assertCommitted(
        rig.handler().insertsId().does(ctx -> ctx.connection().setSchema("pg_catalog")).call(1), 1);

    try (Connection next = rig.pool().getConnection()) {
      assertThat(Sql.strings(next, "show search_path")).containsExactly(path);
    }
  }
}
