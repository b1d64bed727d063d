package io.github.handrail.pools;

import static io.github.handrail.support.OrderDesk.verdict;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.CallOptions;
import io.github.handrail.Registry;
import io.github.handrail.Result;
import io.github.handrail.spring.SpringTransactions;
import io.github.handrail.support.Database;
import io.github.handrail.support.Faults;
import io.github.handrail.support.OrderDesk;
import io.github.handrail.support.TestDatabase;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Spring's lazy connection borrows from the pool on whichever thread first uses it. */
class LazyConnectionTest {
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anAbortBorrowsNothingWhileTheCallStillWaitsForItsConnection(boolean joined) {
    try (TestDatabase db = Database.POSTGRESQL.open()) {
      db.execute(OrderDesk.CREATE_TABLE);
      var pool = db.pool();
      var jdbc = new Faults();
      var lazy = new LazyConnectionDataSourceProxy(jdbc.wrap(pool));
      var manager = new JdbcTransactionManager(lazy);
      var owner = new TransactionTemplate(manager);
      var builder = Registry.builder().dataSource(lazy);
      try (var desk = new OrderDesk(builder.transactions(SpringTransactions.of(manager, lazy)))) {
        assertThat(verdict(desk.place(1, CallOptions.defaults()))).isEqualTo("success");
        List<String> others = new CopyOnWriteArrayList<>();
        Thread caller = Thread.currentThread();
        var borrow = Faults.method("DataSource.getConnection");
        // The pool takes longer than the timeout and the second after it.
        jdbc.before(
            borrow.and(step -> Thread.currentThread().equals(caller)),
            () -> db.execute("select pg_sleep(2)"));
        jdbc.before(
            borrow.and(step -> Thread.currentThread().getName().startsWith("handrail-abort")),
            () -> others.add(Thread.currentThread().getName()));
        CallOptions brief = CallOptions.defaults().withTimeout(Duration.ofMillis(300));

        Result<Integer> result =
            joined ? owner.execute(status -> desk.place(2, brief)) : desk.place(2, brief);

        assertThat(verdict(result)).isEqualTo("DEADLINE_EXCEEDED, retryable");
        assertThat(others).as("other threads that borrowed").isEmpty();
      }
      assertThat(pool.getHikariPoolMXBean().getActiveConnections()).isZero();
    }
  }
}
