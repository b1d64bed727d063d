package io.github.handrail.keys;

import static io.github.handrail.keys.Outcomes.fresh;
import static io.github.handrail.keys.Outcomes.replayed;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.github.handrail.HandlerOptions;
import io.github.handrail.Registry;
import io.github.handrail.Result;
import io.github.handrail.keys.PlaceOrder.Ticket;
import io.github.handrail.support.Database;
import io.github.handrail.support.Poll;
import io.github.handrail.support.Signal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Many duplicates of one slow call. */
class CrowdTest extends Shop {
  private static final int DUPLICATES = 1_000;

  CrowdTest() {
    super(Database.POSTGRESQL);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void leavesThePoolToOtherCalls(boolean mutation) throws Exception {
    HikariDataSource pool = db.pool(10, true);
    Registry registry = registry(builder -> builder.dataSource(pool));
    var kind = mutation ? HandlerOptions.mutation() : HandlerOptions.nonTransactional();
    PlaceOrder handler = registry.register(new PlaceOrder(kind));
    var proceed = new Signal();
    var first = sendAndHold(handler, proceed, success -> success);
    Queue<Thread> callers = new ConcurrentLinkedQueue<>();
    List<Future<Result<Ticket>>> duplicates = new ArrayList<>();
    for (int i = 0; i < DUPLICATES; i++) {
      duplicates.add(
          inBackground(
              () -> {
                callers.add(Thread.currentThread());
                return send(handler);
              }));
    }
    Poll.until(
        "the duplicates wait",
        () ->
            callers.stream().filter(t -> t.getState() == Thread.State.TIMED_WAITING).count()
                >= DUPLICATES - 10);

    int waitingForThePool = pool.getHikariPoolMXBean().getThreadsAwaitingConnection();
    int inUse = pool.getHikariPoolMXBean().getActiveConnections();
    Result<Ticket> unrelated =
        handler.handle(ORDER, ALICE, key("other").withTimeout(Duration.ofSeconds(5)));
    proceed.fire();

    fresh(unrelated);
    assertThat(waitingForThePool + inUse).isLessThanOrEqualTo(3);
    Ticket ticket = fresh(join(first));
    for (var duplicate : duplicates) {
      assertThat(replayed(join(duplicate))).isEqualTo(ticket);
    }
    assertThat(handler.runs).hasValue(2);
  }
}
