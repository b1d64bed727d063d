package io.github.handrail.keys;

import static io.github.handrail.keys.Outcomes.failed;
import static io.github.handrail.keys.Outcomes.fresh;
import static io.github.handrail.keys.Outcomes.replayed;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.HandlerOptions;
import io.github.handrail.Registry;
import io.github.handrail.Result;
import io.github.handrail.Status;
import io.github.handrail.keys.PlaceOrder.Ticket;
import io.github.handrail.support.Faults;
import io.github.handrail.support.Relay;
import io.github.handrail.support.Relay.Mishap;
import io.github.handrail.support.Signal;
import io.github.handrail.support.TestDatabase;
import io.github.handrail.support.TestHandler;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** A connection that breaks around the commit of a keyed call. */
abstract class LostCommitContract extends Shop {
  private Relay relay;
  private PlaceOrder relayed;

  LostCommitContract(TestDatabase.Source source) {
    super(source);
  }

  @BeforeEach
  void connectThroughARelay() {
    relay = db.relay();
    DataSource pool =
        db.pool(
            config -> {
              config.setDataSource(relay.dataSource());
              config.setMaximumPoolSize(2);
            });
    relayed = placeOrder(registry(builder -> builder.dataSource(pool)));
  }

  @Test
  void succeedsAndRunsTheHookWhenOnlyTheReplyWasLost() {
    var trap = new AtomicReference<Relay.Trap>();
    relayed.next(
        success -> {
          trap.set(relay.atNextCommit(Mishap.DROP_REPLY));
          return success;
        });

    Ticket ticket = fresh(send(relayed));

    assertThat(trap.get().answered().hasFired()).isTrue();
    assertThat(hooked()).containsExactly(ticket);
    assertThat(replayed(send(relayed))).isEqualTo(ticket);
    assertWrittenAndHooked(1);
  }

  @Test
  void failsAndLeavesTheKeyFreeWhenTheRequestWasLost() {
    relayed.next(suffering(Mishap.DROP_REQUEST));

    assertThat(failed(send(relayed), Status.SERVICE_UNAVAILABLE, "DB_UNAVAILABLE").retryable())
        .isTrue();

    assertNothingKept();
    fresh(send(relayed));
    assertWrittenAndHooked(1);
  }

  @Test
  void givesAWaitingDuplicateTheAnswerWhoseReplyWasLost() throws Exception {
    var proceed = new Signal();
    PlaceOrder direct = placeOrder();
    var first = sendAndHold(relayed, proceed, suffering(Mishap.DROP_REPLY));
    var duplicate = sendDuplicates(List.of(direct), 1).get(0);

    proceed.fire();

    assertThat(fresh(join(first))).isEqualTo(replayed(join(duplicate)));
    assertThat(direct.runs).hasValue(0);
    assertWrittenAndHooked(1);
  }

  @Test
  void neverTakesAWaitingDuplicatesCommitForItsOwnLostOne() throws Exception {
    var proceed = new Signal();
    PlaceOrder direct = placeOrder();
    var first = sendAndHold(relayed, proceed, suffering(Mishap.DROP_REQUEST));
    var duplicate = sendDuplicates(List.of(direct), 1).get(0);

    proceed.fire();

    Ticket ticket = fresh(join(duplicate));
    // Which of the two answers it gets depends on who reaches the freed key first.
    assertThat(join(first))
        .satisfiesAnyOf(
            result -> assertThat(replayed(result)).isEqualTo(ticket),
            result -> failed(result, Status.SERVICE_UNAVAILABLE, "DB_UNAVAILABLE"));
    assertThat(hooked()).containsExactly(ticket);
    assertWrittenAndHooked(1);
  }

  @Test
  void reportsNoFailureWhileALostCommitMayStillArrive() {
    var trap = new AtomicReference<Relay.Trap>();
    relayed.next(
        success -> {
          trap.set(relay.atNextCommit(Mishap.DELIVER_LATE));
          return success;
        });

    Result<Ticket> result = send(relayed);
    trap.get().release();
    trap.get().answered().await();

    assertThat(failed(result, Status.OUTCOME_UNKNOWN).retryable()).isTrue();
    replayed(send(relayed));
    assertThat(db.count("orders")).isEqualTo(1);
    assertThat(hooked()).isEmpty();
  }

  @Test
  void spendsTheTimeForSettlingOnceInACommandWithAStep() {
    var jdbc = new Faults();
    DataSource pool = db.pool(config -> config.setDataSource(relay.dataSource()));
    Registry registry = registry(builder -> builder.dataSource(jdbc.wrap(pool)));
    PlaceOrder step = placeOrder(registry);
    var settled = new AtomicLong();
    var command =
        TestHandler.<Integer, Ticket>of(
                "Command",
                (id, ctx) -> {
                  Result<Ticket> result = step.handle(ORDER, ctx.request(), ctx.step("only"));
                  settled.set(System.nanoTime());
                  return result;
                })
            .options(HandlerOptions.nonTransactional().withResume(Duration.ofHours(1)))
            .register(registry);
    fresh(command.handle(1, ALICE, key("warm-up")));
    step.next(
        success -> {
          jdbc.before(Faults.commitAloneOrWithWrites(), relay::goSilent);
          return success;
        });

    Result<Ticket> result = command.handle(1, ALICE, KEY.withTimeout(Duration.ofSeconds(2)));
    Duration afterSettling = Duration.ofNanos(System.nanoTime() - settled.get());
    relay.close();

    assertThat(failed(result, Status.OUTCOME_UNKNOWN).retryable()).isTrue();
    assertThat(afterSettling).isLessThan(Duration.ofSeconds(4));
  }

  @Test
  void limitsTheWaitForASilentServerOnlyWhileItSettles() {
    var jdbc = new Faults();
    PlaceOrder watched = placeOrder(registry(builder -> builder.dataSource(jdbc.wrap(db.pool()))));
    List<Integer> limits = new ArrayList<>();
    Executable note = () -> limits.add(jdbc.lastConnection().getNetworkTimeout());
    watched.next(
        success -> {
          jdbc.after(
              Faults.commitAloneOrWithWrites(),
              () -> {
                jdbc.before(Faults.sql("insert"), note);
                jdbc.before(Faults.method("Connection.close").and(step -> !limits.isEmpty()), note);
                throw new SQLException("The reply was lost", "08006");
              });
          return success;
        });

    fresh(send(watched));

    assertThat(limits).hasSize(2).endsWith(0);
    assertThat(limits.get(0)).isBetween(3_000, 6_500);
  }

  private PlaceOrder.Ending suffering(Mishap mishap) {
    return success -> {
      relay.atNextCommit(mishap);
      return success;
    };
  }

  @Test
  void isUnavailableWhenTheConnectionBreaksDuringTheClaim() {
    var faults = new Faults();
    DataSource pool = faults.wrap(db.pool(config -> config.setDataSource(relay.dataSource())));
    PlaceOrder handler = placeOrder(registry(builder -> builder.dataSource(pool)));
    faults.before(Faults.sql("insert"), relay::cutAll);

    var failure = failed(send(handler), Status.SERVICE_UNAVAILABLE, "DB_UNAVAILABLE");

    assertThat(failure.cause().orElseThrow()).hasMessageNotContaining("Connection is closed");
    assertNothingKept();
  }
}
