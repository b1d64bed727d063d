package io.github.handrail.hooks;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.github.handrail.HandlerOptions;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.Status;
import io.github.handrail.TransactionAwareDataSource;
import io.github.handrail.support.Database;
import io.github.handrail.support.Signal;
import io.github.handrail.support.Sql;
import io.github.handrail.support.TestDatabase;
import io.github.handrail.support.TestHandler;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Outside a transaction, closing the connection gives it back to the pool. */
class ClosedConnectionTest {
  private static final RequestContext REQUEST = RequestContext.anonymous();
  private static final int HANDLERS = 5;
  private static final int CONCURRENCY = 8;

  private final TestDatabase db = Database.H2.open();
  private final HikariDataSource pool = db.pool();
  private final TransactionAwareDataSource repositories = TransactionAwareDataSource.of(pool);
  private final Registry registry = Registry.builder().dataSource(repositories).build();

  @AfterEach
  void close() {
    registry.close();
    db.close();
  }

  private int borrowed() {
    return pool.getHikariPoolMXBean().getActiveConnections();
  }

  private static Result<Void> read(Connection connection) throws SQLException {
    assertThat(Sql.longs(connection, "select 1")).containsExactly(1L);
    return Result.ok();
  }

  @Test
  void leavesThePoolToOtherCallsWhileEveryHookIsStuck() throws Exception {
    var stuck = new CountDownLatch(HANDLERS * CONCURRENCY);
    var release = new Signal();
    var finished = new AtomicInteger();
    for (int h = 0; h < HANDLERS; h++) {
      var handler =
          TestHandler.<Void, Void>of("slow" + h, (none, ctx) -> read(ctx.connection()))
              .afterCommit(
                  (receipt, ctx) -> {
                    try (Connection connection = ctx.connection()) {
                      read(connection);
                    }
                    stuck.countDown();
                    release.await();
                    read(ctx.connection());
                    finished.incrementAndGet();
                  })
              .register(registry);
      IntStream.range(0, CONCURRENCY).forEach(i -> handler.handle(null, REQUEST).orElseThrow());
    }
    assertThat(stuck.await(Signal.PATIENCE.toSeconds(), TimeUnit.SECONDS)).isTrue();

    int held = borrowed();
    var other = TestHandler.<Void, Void>of("other", (none, ctx) -> read(ctx.connection()));
    Result<Void> unrelated = other.register(registry).handle(null, REQUEST);
    release.fire();

    assertThat(held).isZero();
    assertThat(unrelated.status()).isEqualTo(Status.OK);
    assertThat(registry.awaitHooks(Signal.PATIENCE)).isTrue();
    assertThat(finished).hasValue(HANDLERS * CONCURRENCY);
  }

  @Test
  void keepsTheHandlersConnectionWhenARepositoryClosesItsOwn() {
    List<Integer> held = new ArrayList<>();
    TestHandler.Body<Void, Void> body =
        (none, ctx) -> {
          repositories.getConnection().close();
          held.add(borrowed());
          try (Connection mine = ctx.connection()) {
            repositories.getConnection().close();
            read(mine);
            held.add(borrowed());
          }
          held.add(borrowed());
          return Result.ok();
        };

    var command = TestHandler.of("command", body).options(HandlerOptions.nonTransactional());
    command.register(registry).handle(null, REQUEST).orElseThrow();

    assertThat(held).containsExactly(0, 1, 0);
  }
}
