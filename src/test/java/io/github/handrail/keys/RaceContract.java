package io.github.handrail.keys;

import static io.github.handrail.keys.Outcomes.failed;
import static io.github.handrail.keys.Outcomes.fresh;
import static io.github.handrail.keys.Outcomes.replayed;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.HandlerOptions;
import io.github.handrail.Result;
import io.github.handrail.Status;
import io.github.handrail.contract.Dialect;
import io.github.handrail.keys.PlaceOrder.Order;
import io.github.handrail.keys.PlaceOrder.Ticket;
import io.github.handrail.support.Signal;
import io.github.handrail.support.TestDatabase;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Callers who send one key at the same time. */
abstract class RaceContract extends Shop {
  private static final int RACERS = 32;

  RaceContract(TestDatabase.Source source) {
    super(source);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void runsOneOf32RacersOverTwoRegistriesAndGivesAllItsAnswer(boolean serializable)
      throws Exception {
    HandlerOptions options = options(serializable);
    var handlers = List.of(placeOrder(registry(), options), placeOrder(registry(), options));

    List<Result<Ticket>> results = race(i -> send(handlers.get(i % 2)));

    assertOneWinner(results);
    assertThat(runs(handlers)).isEqualTo(1);
  }

  @Test
  void makesDuplicatesWaitForTheFirstAndThenReplaysIt() throws Exception {
    var handlers = Stream.generate(this::placeOrder).limit(6).toList();
    var proceed = new Signal();
    var first = sendAndHold(handlers.get(0), proceed, success -> success);

    List<Result<Ticket>> duplicates = duplicatesOf(handlers, proceed);

    Ticket ticket = fresh(join(first));
    assertThat(duplicates).allSatisfy(result -> assertThat(replayed(result)).isEqualTo(ticket));
    assertThat(runs(handlers)).isEqualTo(1);
    assertWrittenAndHooked(1);
  }

  @Test
  void runsExactlyOneDuplicateWhenTheFirstRollsBack() throws Exception {
    var handlers = Stream.generate(this::placeOrder).limit(6).toList();
    var proceed = new Signal();
    var first = sendAndHold(handlers.get(0), proceed, success -> Result.conflict());

    List<Result<Ticket>> duplicates = duplicatesOf(handlers, proceed);

    failed(join(first), Status.CONFLICT);
    assertOneWinner(duplicates);
    assertThat(runs(handlers)).isEqualTo(2);
  }

  @Test
  void writesOnlyTheWinnersInputWhenRacersDisagree() throws Exception {
    PlaceOrder handler = placeOrder();

    List<Result<Ticket>> results = race(i -> handler.handle(new Order(i), ALICE, KEY));

    long winner = db.longs("select id from orders").get(0);
    assertThat(fresh(results.remove((int) winner)).order()).isEqualTo(winner);
    results.forEach(loser -> failed(loser, Status.UNPROCESSABLE, "IDEMPOTENCY_KEY_REUSED"));
    assertWrittenAndHooked(1);
  }

  @Test
  void tellsADuplicateWhoseWaitRunsOutToRetry() throws Exception {
    PlaceOrder impatient = placeOrder(registry(builder -> builder.idempotency(IMPATIENT)));
    var proceed = new Signal();
    var first = sendAndHold(placeOrder(), proceed, success -> success);

    Result<Ticket> duplicate = send(impatient);
    proceed.fire();

    assertThat(failed(duplicate, Status.CONFLICT, "IDEMPOTENCY_IN_FLIGHT").retryable()).isTrue();
    assertThat(fresh(join(first))).isEqualTo(replayed(send(placeOrder())));
    assertWrittenAndHooked(1);
  }

  @Test
  void stopsAWaitingDuplicateAtItsOwnDeadline() throws Exception {
    PlaceOrder handler = placeOrder();
    var proceed = new Signal();
    var first = sendAndHold(handler, proceed, success -> success);

    Result<Ticket> duplicate =
        handler.handle(ORDER, ALICE, KEY.withTimeout(Duration.ofMillis(100)));
    proceed.fire();

    failed(duplicate, Status.SERVICE_UNAVAILABLE, "DEADLINE_EXCEEDED");
    fresh(join(first));
    assertWrittenAndHooked(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void letsRacersWithDifferentKeysAllCommit(boolean serializable) throws Exception {
    PlaceOrder handler = placeOrder(registry(), options(serializable));
    Dialect.letThePlannerSeeTheSize(db, "handrail_idempotency");

    race(i -> handler.handle(ORDER, ALICE, key("key-" + i))).forEach(Outcomes::fresh);

    assertWrittenAndHooked(RACERS);
  }

  private List<Result<Ticket>> race(Function<Integer, Result<Ticket>> call) throws Exception {
    var ready = new CountDownLatch(RACERS);
    return joinAll(
        IntStream.range(0, RACERS)
            .mapToObj(
                i ->
                    inBackground(
                        () -> {
                          ready.countDown();
                          ready.await();
                          return call.apply(i);
                        }))
            .toList());
  }

  /** Lets the first call go on once a duplicate from each other registry is at the database. */
  private List<Result<Ticket>> duplicatesOf(List<PlaceOrder> handlers, Signal proceed)
      throws Exception {
    var calls =
        sendDuplicates(
            IntStream.range(1, RACERS).mapToObj(i -> handlers.get(i % handlers.size())).toList(),
            handlers.size() - 1);
    proceed.fire();
    return joinAll(calls);
  }

  private static List<Result<Ticket>> joinAll(List<Future<Result<Ticket>>> calls) throws Exception {
    List<Result<Ticket>> results = new ArrayList<>();
    for (var call : calls) {
      results.add(join(call));
    }
    return results;
  }

  private void assertOneWinner(List<Result<Ticket>> results) {
    assertWrittenAndHooked(1);
    Ticket ticket = hooked().get(0);
    assertThat(results).extracting(Result::orElseThrow).containsOnly(ticket);
    assertThat(results).filteredOn(result -> !((Result.Success<?>) result).replayed()).hasSize(1);
  }

  private static HandlerOptions options(boolean serializable) {
    return serializable
        ? HandlerOptions.mutation().withIsolation(Connection.TRANSACTION_SERIALIZABLE)
        : HandlerOptions.mutation();
  }

  private static int runs(List<PlaceOrder> handlers) {
    return handlers.stream().mapToInt(handler -> handler.runs.get()).sum();
  }
}
