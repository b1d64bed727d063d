package io.github.handrail.failover;

import static io.github.handrail.support.OrderDesk.key;
import static io.github.handrail.support.OrderDesk.verdict;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.CallOptions;
import io.github.handrail.Result;
import io.github.handrail.support.OrderDesk;
import io.github.handrail.support.Poll;
import io.github.handrail.support.Relay;
import io.github.handrail.support.Relay.Mishap;
import io.github.handrail.support.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.jdbc.datasource.DelegatingDataSource;

/**
 * A keyed commit on one Galera node gets no answer, and the next connection reaches the other node.
 * That node shares no locks with the first, and may not have applied the commit yet.
 */
class GaleraTest extends Applications {
  @RegisterExtension static final Cluster CLUSTER = new Cluster("galera");

  private static final int ORDER = 1;
  private static final CallOptions KEY = key("order");

  private final AtomicReference<Relay.Trap> trap = new AtomicReference<>();
  private Relay relay;
  private Connection brake;
  private OrderDesk desk;

  @BeforeEach
  void connectToTheFirstNode() throws Exception {
    relay = new Relay(CLUSTER.first().url());
    brake = CLUSTER.second().connect();
    CLUSTER.first().execute("drop table if exists orders, ballast, handrail_idempotency");
    // Galera needs a primary key. This one still lets a write that happens twice show.
    CLUSTER.first().execute("create table orders (id int, n serial invisible primary key)");
    CLUSTER.first().execute("create table ballast (id int primary key)");
    var failingOver =
        new DelegatingDataSource(relay.dataSource()) {
          @Override
          public Connection getConnection() throws SQLException {
            return trap.get() == null ? super.getConnection() : CLUSTER.second().connect();
          }
        };
    // With one connection, the settlement cannot find an idle one to the first node.
    desk = closedLater(new OrderDesk(pool(failingOver, 1)));
    assertOrdersOnBothNodes();
  }

  @AfterEach
  void disconnect() throws SQLException {
    brake.close();
    relay.close();
  }

  @Test
  void settlesALostReplyAsASuccessWhenTheNodeCatchesUpInTime() throws Exception {
    holdTheSecondNodeBack();
    Future<Result<Integer>> call = placeSuffering(Mishap.DROP_REPLY);

    catchUpOnceItWaits(call);

    assertThat(verdict(join(call))).isEqualTo("success");
    assertThat(desk.hooked()).containsExactly(ORDER);
    assertThat(verdict(desk.place(ORDER, KEY))).isEqualTo("replay");
    assertOrdersOnBothNodes(ORDER);
  }

  @Test
  void leavesALostReplyUnknownWhileTheNodeLags() throws Exception {
    holdTheSecondNodeBack();

    Result<Integer> result = join(placeSuffering(Mishap.DROP_REPLY));

    assertThat(CLUSTER.second().orders()).as("orders on the node that lags").isEmpty();
    assertThat(verdict(result)).isEqualTo("OUTCOME_UNKNOWN, retryable");
    catchUp();
    assertOrdersOnBothNodes(ORDER);
    assertThat(verdict(desk.place(ORDER, KEY))).isEqualTo("replay");
    assertThat(desk.hooked()).isEmpty();
  }

  @Test
  void settlesALostRequestAsNothingWrittenAndFreesTheKey() throws Exception {
    Result<Integer> result = join(placeSuffering(Mishap.DROP_REQUEST));

    assertThat(verdict(result)).isEqualTo("DB_UNAVAILABLE, retryable");
    assertOrdersOnBothNodes();
    assertThat(verdict(desk.place(ORDER, KEY))).isEqualTo("success");
    assertOrdersOnBothNodes(ORDER);
  }

  @Test
  void neverSaysNothingWasWrittenWhileTheFirstNodeCanStillCommit() throws Exception {
    String verdict = verdict(join(placeSuffering(Mishap.DELIVER_LATE)));

    trap.get().release();
    trap.get().answered().await();

    if (!verdict.equals("OUTCOME_UNKNOWN, retryable")) {
      assertThat(verdict).isEqualTo("DB_UNAVAILABLE, retryable");
      assertOrdersOnBothNodes();
    }
  }

  @Test
  void writesOnceWhenARepeatReachesTheNodeThatLags() throws Exception {
    OrderDesk lagging = desk(CLUSTER.second().url());
    holdTheSecondNodeBack();
    assertThat(verdict(desk.place(ORDER, KEY))).isEqualTo("success");
    Future<Result<Integer>> repeat = lagging.start(ORDER, KEY);

    catchUpOnceItWaits(repeat);

    assertThat(verdict(join(repeat))).matches("replay|.*, retryable");
    assertThat(lagging.hooked()).isEmpty();
    assertOrdersOnBothNodes(ORDER);
  }

  /** A node applies changes in order, so all that follow wait behind one to a locked table. */
  private void holdTheSecondNodeBack() throws Exception {
    Sql.update(brake, "lock tables ballast write");
    CLUSTER.first().execute("insert into ballast values (1)");
    Poll.until("the second node is stuck", () -> secondNodeRuns("user = 'system user'"));
  }

  private void catchUpOnceItWaits(Future<?> call) throws Exception {
    Poll.until(
        "the call waits for the second node, or has returned",
        () -> call.isDone() || secondNodeRuns("user = 'handrail' and time_ms > 200"));
    catchUp();
  }

  private void catchUp() throws SQLException {
    Sql.update(brake, "unlock tables");
  }

  private static boolean secondNodeRuns(String condition) throws SQLException {
    String statements =
        "select id from information_schema.processlist"
            + " where info is not null and id <> connection_id() and ";
    return !CLUSTER.second().longs(statements + condition).isEmpty();
  }

  private Future<Result<Integer>> placeSuffering(Mishap mishap) {
    desk.next(
        (connection, id) -> {
          OrderDesk.insert(connection, id);
          trap.set(relay.atNextCommit(mishap));
        });
    return desk.start(ORDER, KEY);
  }

  private static void assertOrdersOnBothNodes(Integer... orders) throws SQLException {
    for (Cluster.Node node : List.of(CLUSTER.first(), CLUSTER.second())) {
      var caughtUp = new Cluster.Node(node.url() + "&sessionVariables=wsrep_sync_wait=1");
      assertThat(caughtUp.orders()).containsExactly(orders);
    }
  }
}
