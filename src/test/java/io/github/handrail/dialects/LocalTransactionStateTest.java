package io.github.handrail.dialects;

import io.github.handrail.Registry;
import io.github.handrail.spring.SpringTransactions;
import io.github.handrail.support.TestDatabase;
import java.io.IOException;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.jdbc.support.JdbcTransactionManager;

/** With this setting, Connector/J skips the commit or rollback of some open transactions. */
@ParameterizedClass
@CsvSource({"CONNECTOR_J, true", "CONNECTOR_J, false", "MYSQL, true", "MYSQL, false"})
class LocalTransactionStateTest extends Fixture {
  @Parameter(0)
  String name;

  @Parameter(1)
  boolean autoCommit;

  private DataSource pool;

  @BeforeEach
  void openPool() {
    open(name);
    String url = db.url() + "&useLocalTransactionState=true&useServerPrepStmts=true";
    pool =
        db.pool(
            config -> {
              config.setDataSource(TestDatabase.driver(url));
              config.setMaximumPoolSize(1);
              config.setAutoCommit(autoCommit);
            });
  }

  @Test
  void commitsAndRollsBack() {
    connect(pool);

    assertResultsAreTrue();
  }

  @Test
  void commitsAndRollsBackWhenSpringOwnsTheTransaction() {
    var spring = SpringTransactions.of(new JdbcTransactionManager(pool), pool);
    registry = Registry.builder().dataSource(pool).transactions(spring).build();

    assertResultsAreTrue();
  }

  private void assertResultsAreTrue() {
    for (int i = 0; i < 2; i++) {
      assertFailed(mutate(throwing(new IOException())), "UNHANDLED_EXCEPTION");
      assertFailed(mutate(running("insert into items values (1)")), "UNIQUE_VIOLATION");
      assertCommitted(mutate(connection -> {}));
      // After a ping, the driver believes that no transaction is open.
      assertCommitted(mutate(connection -> connection.isValid(5)));
      Work pingAndFail =
          connection -> {
            connection.isValid(5);
            throw new IOException();
          };
      assertFailed(mutate(pingAndFail), "UNHANDLED_EXCEPTION");
    }
  }
}
