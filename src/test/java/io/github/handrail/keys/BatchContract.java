package io.github.handrail.keys;

import static io.github.handrail.keys.Outcomes.failed;
import static io.github.handrail.keys.Outcomes.fresh;
import static io.github.handrail.keys.Outcomes.replayed;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.BaseHandler;
import io.github.handrail.Dispatchable;
import io.github.handrail.HandlerContext;
import io.github.handrail.HandlerOptions;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.ScopeRequirement;
import io.github.handrail.Status;
import io.github.handrail.keys.PlaceOrder.Order;
import io.github.handrail.keys.PlaceOrder.Ticket;
import io.github.handrail.support.Sql;
import io.github.handrail.support.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Several operations in one transaction. */
abstract class BatchContract extends Shop {
  record CountOrders() implements Dispatchable<Long> {}

  record Restock() implements Dispatchable<Void> {}

  private static final List<Order> ORDERS = orders(3);

  private Registry registry;
  private PlaceOrder placeOrder;

  BatchContract(TestDatabase.Source source) {
    super(source);
  }

  @BeforeEach
  void registerHandlers() {
    registry = registry();
    placeOrder = placeOrder(registry);
    registry.register(new CountOrdersHandler());
    registry.register(new RestockHandler());
  }

  @Test
  void runsOperationsInOrderAndGivesEachItsHook() {
    RequestContext request = ALICE;

    var result =
        registry.dispatchAll(List.of(new Order(1), new CountOrders(), new Order(2)), request);

    List<?> outputs = fresh(result);
    assertThat(outputs).hasSize(3).element(1).isEqualTo(1L);
    assertThat(hooked())
        .containsExactlyInAnyOrder((Ticket) outputs.get(0), (Ticket) outputs.get(2));
    assertThat(db.longs("select id from orders")).containsExactlyInAnyOrder(1L, 2L);
  }

  @Test
  void undoesEveryOperationAndNamesTheOneThatFailed() {
    placeOrder.next(success -> success);
    placeOrder.next(success -> Result.<Ticket>conflict().withCode("SOLD_OUT", "Sold out."));

    var failure = failed(registry.dispatchAll(ORDERS, ALICE, KEY), Status.CONFLICT, "SOLD_OUT");

    assertThat(failure.index()).hasValue(1);
    assertThat(failure.toProblem()).containsEntry("index", 1);
    assertThat(placeOrder.runs).hasValue(2);
    assertNothingKept();
  }

  @Test
  void keepsTheCodeOfADatabaseError() {
    db.execute("create unique index one_each on orders (id)");

    var result = registry.dispatchAll(List.of(new Order(1), new Order(2), new Order(1)), ALICE);

    assertThat(failed(result, Status.CONFLICT, "UNIQUE_VIOLATION").index()).hasValue(2);
    assertNothingKept();
  }

  @Test
  void checksEveryOperationsScopesBeforeRunningAny() {
    var result = registry.dispatchAll(List.of(ORDER, new Restock()), ALICE);

    assertThat(failed(result, Status.FORBIDDEN).index()).hasValue(1);
    assertThat(placeOrder.runs).hasValue(0);
  }

  @Test
  void replaysTheWholeBatchUnderOneKeyButOnlyWithItsScopes() {
    RequestContext manager = user("alice").scopes("stock").build();
    List<Dispatchable<?>> batch = List.of(ORDER, new Restock(), new CountOrders());

    List<?> first = fresh(registry.dispatchAll(batch, manager, KEY));

    assertThat(replayed(registry.dispatchAll(batch, manager, KEY))).isEqualTo(first).containsNull();
    failed(registry.dispatchAll(batch, ALICE, KEY), Status.FORBIDDEN);
    assertThat(db.count("handrail_idempotency")).isEqualTo(1);
    assertWrittenAndHooked(1);
  }

  @Test
  void refusesTheSameKeyForAReorderedBatch() {
    fresh(registry.dispatchAll(List.of(new Order(1), new Order(2)), ALICE, KEY));

    var result = registry.dispatchAll(List.of(new Order(2), new Order(1)), ALICE, KEY);

    failed(result, Status.UNPROCESSABLE, "IDEMPOTENCY_KEY_REUSED");
    assertWrittenAndHooked(2);
  }

  @Test
  void needsAKeyIfAnyOperationDoes() {
    Registry strict = registry();
    placeOrder(strict, HandlerOptions.mutation().withIdempotencyKeyRequired(true));

    failed(strict.dispatchAll(ORDERS, ALICE), Status.VALIDATION_FAILED);
    assertNothingKept();

    assertThat(fresh(strict.dispatchAll(ORDERS, ALICE, KEY))).hasSize(3);
  }

  @Test
  void takesAtMost128Operations() {
    failed(registry.dispatchAll(orders(129), ALICE), Status.PAYLOAD_TOO_LARGE);
    assertThat(placeOrder.runs).hasValue(0);

    assertThat(fresh(registry.dispatchAll(orders(128), ALICE))).hasSize(128);
    assertWrittenAndHooked(128);
  }

  @Test
  void answersAnEmptyBatchWithAnEmptyList() {
    assertThat(fresh(registry.dispatchAll(List.of(), ALICE))).isEmpty();
  }

  @Test
  void sharesTheFateOfTheMutationThatCallsIt() {
    placeOrder.next(
        success -> {
          fresh(registry.dispatchAll(ORDERS, ALICE));
          return Result.conflict();
        });
    failed(placeOrder.handle(ORDER, ALICE), Status.CONFLICT);
    assertNothingKept();

    placeOrder.next(
        success -> registry.dispatchAll(ORDERS, ALICE).map(outputs -> success.orElseThrow()));
    fresh(placeOrder.handle(ORDER, ALICE));
    assertWrittenAndHooked(4);
  }

  @Test
  void undoesOnlyItselfWhenItFailsInsideAMutation() {
    placeOrder.next(
        success -> {
          failed(registry.dispatchAll(ORDERS, ALICE), Status.NOT_FOUND);
          return success;
        });
    placeOrder.next(success -> success);
    placeOrder.next(success -> Result.notFound());

    fresh(placeOrder.handle(new Order(9), ALICE));

    assertThat(db.longs("select id from orders")).containsExactly(9L);
    assertWrittenAndHooked(1);
  }

  @Test
  void takesTheIsolationAndTheRetriesOfItsOperations() {
    Registry strict = registry();
    PlaceOrder handler =
        placeOrder(
            strict,
            HandlerOptions.mutation()
                .withIsolation(Connection.TRANSACTION_SERIALIZABLE)
                .withConflictRetries(1));
    handler.next(success -> success);
    handler.next(
        success -> {
          throw new SQLException("serialization failure", "40001");
        });

    assertThat(fresh(strict.dispatchAll(ORDERS, ALICE, KEY))).hasSize(3);

    assertThat(handler.runs).hasValue(5);
    assertWrittenAndHooked(3);
  }

  private static List<Order> orders(int count) {
    return IntStream.range(0, count).mapToObj(Order::new).toList();
  }

  private static final class CountOrdersHandler extends BaseHandler<CountOrders, Long> {
    @Override
    protected HandlerOptions defaultOptions() {
      return HandlerOptions.query();
    }

    @Override
    protected Result<Long> execute(CountOrders input, HandlerContext ctx) throws SQLException {
      return Result.ok(Sql.longs(ctx.connection(), "select count(*) from orders").get(0));
    }
  }

  private static final class RestockHandler extends BaseHandler<Restock, Void> {
    @Override
    protected HandlerOptions defaultOptions() {
      return HandlerOptions.mutation().withScopes(ScopeRequirement.anyOf("stock"));
    }

    @Override
    protected Result<Void> execute(Restock input, HandlerContext ctx) {
      return Result.ok();
    }
  }
}
