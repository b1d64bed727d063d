package io.github.handrail.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.support.Database;
import io.github.handrail.support.Sql;
import io.github.handrail.support.TestDatabase;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SqliteContractTest extends Contract implements TransactionalDdlContract, SqliteContract {
  SqliteContractTest() {
    super(Database.SQLITE);
  }

  /** Without write-ahead logging, which is off by default, a reader holds up every commit. */
  @Test
  void reportsACommitThatAReaderBlockedAsADefiniteFailure(Rig rig, @TempDir Path folder)
      throws SQLException {
    DataSource journaled =
        TestDatabase.driver("jdbc:sqlite:" + folder.resolve("db") + "?busy_timeout=1");
    rig.useDataSource(journaled);
    try (Connection reader = journaled.getConnection()) {
      Sql.update(reader, "create table items (id int)");
      reader.setAutoCommit(false);
      Sql.longs(reader, "select id from items");

      rig.assertUnavailable(rig.handler().insertsId().call(1), "DB_TIMEOUT");

      reader.rollback();
      assertThat(Sql.longs(reader, "select id from items")).isEmpty();
    }
  }
}
