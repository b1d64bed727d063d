package io.github.handrail.failover;

import com.zaxxer.hikari.HikariDataSource;
import io.github.handrail.Result;
import io.github.handrail.support.OrderDesk;
import io.github.handrail.support.TestDatabase;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;

/** The pools and registries of a test, which are closed after it. */
abstract class Applications {
  private final List<HikariDataSource> pools = new ArrayList<>();
  private final List<OrderDesk> desks = new ArrayList<>();

  @AfterEach
  void closeApplications() {
    // Pools go first: that frees any call still waiting for a server, which a registry would await.
    pools.forEach(HikariDataSource::close);
    desks.forEach(OrderDesk::close);
  }

  DataSource pool(DataSource driver, int size) {
    var pool = new HikariDataSource();
    pool.setDataSource(driver);
    pool.setMaximumPoolSize(size);
    pool.setMinimumIdle(0);
    pools.add(pool);
    return pool;
  }

  DataSource pool(String url) {
    return pool(TestDatabase.driver(url), 4);
  }

  OrderDesk closedLater(OrderDesk desk) {
    desks.add(desk);
    return desk;
  }

  /** A registry with a pool of its own, as another process would have. */
  OrderDesk desk(String url) {
    return closedLater(new OrderDesk(pool(url)));
  }

  /** Allows several times as long as any timeout and settlement in these tests take. */
  static Result<Integer> join(Future<Result<Integer>> call) throws Exception {
    return call.get(25, TimeUnit.SECONDS);
  }
}
