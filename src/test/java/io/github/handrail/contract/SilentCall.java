package io.github.handrail.contract;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.github.handrail.HandlerContext;
import io.github.handrail.HandlerOptions;
import io.github.handrail.IdempotencyOptions;
import io.github.handrail.Registry;
import io.github.handrail.Result;
import io.github.handrail.contract.Rig.Op;
import io.github.handrail.support.Faults;
import io.github.handrail.support.Relay;
import io.github.handrail.support.Signal;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

/** A call with a nested one, on a pool of its own whose network goes silent at a chosen step. */
final class SilentCall implements AutoCloseable {
  private static final Duration SETTLING = Duration.ofSeconds(5);
  private static final String MAY_WAIT =
      "Statement.execute.*|Connection.(setAutoCommit|commit|rollback|.*Savepoint|.*Isolation|close)";

  private final Rig rig;
  private final boolean keyed;
  private final int firstId;
  private final Relay relay;
  private final HikariDataSource pool;
  private final Faults jdbc = new Faults();
  private final Stack stack;
  private final Registry registry;
  private final Set<Integer> hooks = ConcurrentHashMap.newKeySet();
  private final Op op;

  SilentCall(Rig rig, boolean keyed, boolean commits, int number) {
    this.rig = rig;
    this.keyed = keyed;
    this.firstId = 100 * number;
    relay = rig.db.relay();
    pool =
        rig.db.pool(
            config -> {
              config.setDataSource(relay.dataSource());
              config.setMaximumPoolSize(1);
              config.setAutoCommit(rig.pool().isAutoCommit());
            });
    Registry.Builder builder = Registry.builder();
    stack = rig.stack.another(rig.kind());
    stack.connect(builder, jdbc.wrap(pool));
    registry = builder.idempotency(IdempotencyOptions.defaults().withCreateTable(true)).build();
    Op inner =
        rig.handler()
            .returns(
                (id, ctx) -> {
                  insert(ctx, id);
                  return Result.ok();
                })
            .afterCommit((done, ctx) -> {})
            .register(registry);
    op =
        rig.handler()
            .returns(
                (id, ctx) -> {
                  insert(ctx, id);
                  inner.call(id + 1).orElseThrow();
                  return commits ? Result.ok() : Result.conflict();
                })
            .afterCommit((receipt, ctx) -> hooks.add(receipt.input()))
            .options(HandlerOptions.mutation().withIsolation(Connection.TRANSACTION_READ_COMMITTED))
            .register(registry);
  }

  private void insert(HandlerContext ctx, int id) throws SQLException {
    stack.update(ctx, "insert into items values (" + id + ")");
  }

  /** Makes healthy calls, which also leave the connection open and fresh. */
  List<Faults.Step> stepsThatMayWait() {
    List<Faults.Step> steps = new ArrayList<>();
    call(firstId, Signal.PATIENCE);
    jdbc.after(mayWait().and(step -> !steps.add(step)), () -> {});
    call(firstId + 2, Signal.PATIENCE);
    jdbc.reset();
    return steps;
  }

  /** Leaves out the purge, which runs on a thread of its own. */
  private static Predicate<Faults.Step> mayWait() {
    Thread caller = Thread.currentThread();
    return step -> Thread.currentThread().equals(caller) && step.method().matches(MAY_WAIT);
  }

  Void checkWithSilenceAt(int index) {
    int id = firstId + 4;
    var seen = new AtomicInteger();
    jdbc.before(mayWait().and(step -> seen.getAndIncrement() == index), relay::goSilent);

    long start = System.nanoTime();
    Result<Void> result = call(id, SilentNetworkContract.TIMEOUT);
    Duration took = Duration.ofNanos(System.nanoTime() - start);
    relay.close();

    String where = "silence at step " + index + " gave " + result;
    Duration limit = SilentNetworkContract.TIMEOUT.plus(SilentNetworkContract.OVERRUN);
    assertThat(took).as(where).isLessThan(keyed ? limit.plus(SETTLING) : limit);
    assertThat(registry.awaitHooks(Signal.PATIENCE)).isTrue();
    assertThat(hooks.contains(id)).as(where).isEqualTo(result.isSuccess());
    // The relay never delivered a silenced commit, so an unknown outcome wrote nothing here.
    assertThat(rig.db.count("items where id in (" + id + ", " + (id + 1) + ")"))
        .as(where)
        .isEqualTo(result.isSuccess() ? 2 : 0);
    return null;
  }

  private Result<Void> call(int id, Duration timeout) {
    String key = keyed ? UUID.randomUUID().toString() : null;
    return op.call(id, Rig.NEVER_SLOW.withTimeout(timeout).withIdempotencyKey(key));
  }

  @Override
  public void close() {
    relay.close();
    registry.close();
    stack.close();
    pool.close();
  }
}
