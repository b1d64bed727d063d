package io.github.handrail.contract;

import io.github.handrail.HandlerContext;
import io.github.handrail.Registry;
import io.github.handrail.spring.SpringTransactions;
import io.github.handrail.support.Database;
import java.util.List;
import javax.sql.DataSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;

/** Spring's JDBC transaction manager owns the transaction, and SQL goes through JdbcTemplate. */
class SpringStack extends Stack {
  PlatformTransactionManager manager;
  JdbcTemplate jdbc;

  @Override
  public void connect(Registry.Builder registry, DataSource pool) {
    manager = newManager(pool);
    jdbc = new JdbcTemplate(pool);
    registry.dataSource(pool).transactions(SpringTransactions.of(manager, pool));
  }

  @Override
  Stack another(Database kind) {
    return new SpringStack();
  }

  PlatformTransactionManager newManager(DataSource pool) {
    return new JdbcTransactionManager(pool);
  }

  @Override
  public void update(HandlerContext ctx, String sql) {
    jdbc.execute(sql);
  }

  @Override
  public List<Long> query(HandlerContext ctx, String sql) {
    return jdbc.queryForList(sql, Long.class);
  }
}
