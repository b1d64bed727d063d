package io.github.handrail.failover;

import static io.github.handrail.support.OrderDesk.key;
import static io.github.handrail.support.OrderDesk.verdict;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.CallOptions;
import io.github.handrail.Registry;
import io.github.handrail.Result;
import io.github.handrail.Status;
import io.github.handrail.spring.SpringTransactions;
import io.github.handrail.support.OrderDesk;
import io.github.handrail.support.Poll;
import io.github.handrail.support.Sql;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.support.JdbcTransactionManager;

/**
 * PostgreSQL commits locally and then waits for its synchronous standby. If that wait is cut short,
 * the primary shows a row that a failover will lose.
 */
class StandbyDownTest extends Applications {
  @RegisterExtension static final Cluster CLUSTER = new Cluster("postgres");

  private static final String WAITING = " from pg_stat_activity where wait_event = 'SyncRep'";
  private static final String CANCEL = "select pg_cancel_backend(pid)::int" + WAITING;
  private static final String TERMINATE = "select pg_terminate_backend(pid)::int" + WAITING;
  private static final int REPLICATED = 1;
  private static final int ORDER = 2;
  private static final CallOptions KEY = key("order");
  private static final CallOptions NO_KEY = CallOptions.defaults();

  /** What ends the wait. */
  enum Ending {
    CANCELLED,
    TERMINATED,
    RESTARTED,
    TIMED_OUT
  }

  private Cluster.Node primary;
  private OrderDesk desk;
  private OrderDesk otherDesk;

  @BeforeEach
  void replicateOneOrder() throws Exception {
    CLUSTER.run("reset");
    primary = CLUSTER.first();
    primary.execute(OrderDesk.CREATE_TABLE);
    desk = desk(primary.url());
    otherDesk = desk(primary.url());
    assertThat(verdict(desk.place(REPLICATED, key("replicated")))).isEqualTo("success");
  }

  @ParameterizedTest
  @EnumSource
  void aCallDoesNotKnowItsOutcome(Ending ending) throws Exception {
    assertUnknown(placeWithStandbyDown(NO_KEY, ending));

    assertLostAndNeverHooked();
  }

  @ParameterizedTest
  @EnumSource
  void aKeyNeitherSettlesNorReplays(Ending ending) throws Exception {
    assertUnknown(placeWithStandbyDown(KEY, ending));

    assertNoRegistryReplays();
    assertLostAndNeverHooked();
  }

  @ParameterizedTest
  @EnumSource(names = {"CANCELLED", "TERMINATED", "RESTARTED"})
  void aSettlementWhoseOwnWaitIsCancelledDoesNotCount(Ending ending) throws Exception {
    Result<Integer> result = cancellingEveryWait(placeWithStandbyDown(KEY, ending));

    assertThat(result.status()).isEqualTo(Status.OUTCOME_UNKNOWN);
    assertLostAndNeverHooked();
  }

  @Test
  void aRepeatWhoseOwnWaitIsCancelledDoesNotReplay() throws Exception {
    cancellingEveryWait(placeWithStandbyDown(KEY, Ending.CANCELLED));

    assertNoRegistryReplays();
    assertThat(ordersAfterPromotion()).containsExactly(REPLICATED);
  }

  @Test
  void aRepeatThatNobodyCancelsEndsAtItsTimeoutWithoutAReplay() throws Exception {
    cancellingEveryWait(placeWithStandbyDown(KEY, Ending.CANCELLED));

    assertNoSuccess(join(otherDesk.start(ORDER, KEY.withTimeout(Duration.ofMillis(500)))));
    assertLostAndNeverHooked();
  }

  @ParameterizedTest(name = "keyed: {0}")
  @ValueSource(booleans = {false, true})
  void aCallInSpringsTransactionDoesNotKnowItsOutcome(boolean keyed) throws Exception {
    DataSource pool = pool(primary.url());
    var transactions = SpringTransactions.of(new JdbcTransactionManager(pool), pool);
    desk =
        closedLater(new OrderDesk(Registry.builder().dataSource(pool).transactions(transactions)));

    assertUnknown(placeWithStandbyDown(keyed ? KEY : NO_KEY, Ending.CANCELLED));

    if (keyed) {
      assertNoRegistryReplays();
    }
    assertLostAndNeverHooked();
  }

  @ParameterizedTest(name = "keyed: {0}")
  @ValueSource(booleans = {false, true})
  void aSessionThatHidesWarningsDoesNotHideTheCancelledWait(boolean keyed) throws Exception {
    desk = desk(primary.url() + "&options=-c%20client_min_messages=error");

    Future<Result<Integer>> call = placeWithStandbyDown(keyed ? KEY : NO_KEY, Ending.CANCELLED);

    assertThat(cancellingEveryWait(call).status()).isEqualTo(Status.OUTCOME_UNKNOWN);
    assertLostAndNeverHooked();
  }

  @Test
  void aRepeatReplaysOnceTheStandbyIsBack() throws Exception {
    cancellingEveryWait(placeWithStandbyDown(KEY, Ending.CANCELLED));

    CLUSTER.run("start-standby");

    assertThat(verdict(join(otherDesk.start(ORDER, KEY)))).isEqualTo("replay");
    assertThat(verdict(join(desk.start(ORDER, KEY)))).isEqualTo("replay");
    assertThat(ordersAfterPromotion()).containsExactly(REPLICATED, ORDER);
  }

  @Test
  void aKeySettlesAsASuccessWhenTheStandbyIsBackInTime() throws Exception {
    Future<Result<Integer>> call = placeWithStandbyDown(KEY, Ending.TERMINATED);

    CLUSTER.run("start-standby");

    assertThat(verdict(join(call))).isEqualTo("success");
    assertThat(desk.hooked()).containsExactlyInAnyOrder(REPLICATED, ORDER);
    assertThat(ordersAfterPromotion()).containsExactly(REPLICATED, ORDER);
  }

  @Test
  void aNonTransactionalAnswerIsReplayedOnlyOnceTheStandbyHasIt() throws Exception {
    desk.next((connection, id) -> CLUSTER.run("stop-standby"));
    cancellingEveryWait(desk.startWithoutTransaction(ORDER, KEY));
    assertThat(primary.longs("select count(*) from handrail_idempotency where outcome = 'CREATED'"))
        .as("answers stored on the primary")
        .containsExactly(2L);

    assertNoSuccess(cancellingEveryWait(otherDesk.startWithoutTransaction(ORDER, KEY)));
    assertNoSuccess(cancellingEveryWait(desk.startWithoutTransaction(ORDER, KEY)));

    CLUSTER.run("start-standby");
    assertThat(verdict(join(desk.startWithoutTransaction(ORDER, KEY)))).isEqualTo("replay");
    CLUSTER.run("promote");
    assertThat(verdict(desk(CLUSTER.second().url()).placeWithoutTransaction(ORDER, KEY)))
        .isEqualTo("replay");
  }

  @Test
  void aNonTransactionalHandlerDoesNotRunOnAClaimThatTheStandbyLacks() throws Exception {
    CLUSTER.run("stop-standby");

    assertNoSuccess(cancellingEveryWait(desk.startWithoutTransaction(ORDER, KEY)));
    assertThat(primary.orders()).containsExactly(REPLICATED);
  }

  @Test
  void aNonTransactionalHandlersOwnWriteIsNoSuccessWithoutTheStandby() throws Exception {
    CLUSTER.run("stop-standby");

    assertNoSuccess(cancellingEveryWait(desk.startWithoutTransaction(ORDER, NO_KEY)));
    assertLostAndNeverHooked();
  }

  /**
   * Stops the standby, starts a call, and ends its commit's wait once. Later waits are left alone.
   */
  private Future<Result<Integer>> placeWithStandbyDown(CallOptions options, Ending ending)
      throws Exception {
    CLUSTER.run("stop-standby");
    Future<Result<Integer>> call =
        desk.start(
            ORDER,
            ending == Ending.TIMED_OUT ? options.withTimeout(Duration.ofSeconds(1)) : options);
    Poll.until("the commit waits", () -> !primary.longs("select pid" + WAITING).isEmpty());
    switch (ending) {
      case CANCELLED -> primary.execute(CANCEL);
      case TERMINATED -> primary.execute(TERMINATE);
      case RESTARTED -> CLUSTER.run("restart-primary");
      case TIMED_OUT -> {}
    }
    return call;
  }

  /** The call's result, when no commit of its settlement or replay is left to wait either. */
  private Result<Integer> cancellingEveryWait(Future<Result<Integer>> call) throws Exception {
    try (Connection connection = primary.connect()) {
      Poll.until(
          "the call returns",
          () -> {
            Sql.update(connection, CANCEL);
            return call.isDone();
          });
    }
    return call.get();
  }

  private static void assertUnknown(Future<Result<Integer>> call) throws Exception {
    assertThat(join(call).status()).isEqualTo(Status.OUTCOME_UNKNOWN);
  }

  private static void assertNoSuccess(Result<Integer> result) {
    assertThat(verdict(result)).isNotIn("success", "replay");
  }

  private void assertNoRegistryReplays() throws Exception {
    assertNoSuccess(cancellingEveryWait(otherDesk.start(ORDER, KEY)));
    assertNoSuccess(cancellingEveryWait(desk.start(ORDER, KEY)));
  }

  private void assertLostAndNeverHooked() throws Exception {
    assertThat(ordersAfterPromotion()).containsExactly(REPLICATED);
    assertThat(desk.hooked()).doesNotContain(ORDER);
    assertThat(otherDesk.hooked()).isEmpty();
  }

  private static List<Integer> ordersAfterPromotion() throws Exception {
    CLUSTER.run("promote");
    return CLUSTER.second().orders();
  }
}
