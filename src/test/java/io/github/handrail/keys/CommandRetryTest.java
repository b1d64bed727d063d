package io.github.handrail.keys;

import static io.github.handrail.keys.Outcomes.failed;
import static io.github.handrail.keys.Outcomes.fresh;
import static io.github.handrail.keys.Outcomes.replayed;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.Cancellation;
import io.github.handrail.Handler;
import io.github.handrail.HandlerOptions;
import io.github.handrail.IdempotencyOptions;
import io.github.handrail.Interceptor;
import io.github.handrail.Registry;
import io.github.handrail.Result;
import io.github.handrail.Status;
import io.github.handrail.keys.PlaceOrder.Order;
import io.github.handrail.keys.PlaceOrder.Ticket;
import io.github.handrail.support.Database;
import io.github.handrail.support.Faults;
import io.github.handrail.support.Sql;
import io.github.handrail.support.TestHandler;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.jdbc.datasource.DelegatingDataSource;

/** When a command that is not resumable may be tried again, and what its key then says. */
class CommandRetryTest extends Shop {
  private final AtomicInteger runs = new AtomicInteger();

  CommandRetryTest() {
    super(Database.H2);
  }

  private TestHandler<Order, List<String>> command(TestHandler.Body<Order, List<String>> body) {
    return TestHandler.<Order, List<String>>of(
            "Command",
            (order, ctx) ->
                runs.incrementAndGet() == 1 ? body.run(order, ctx) : Result.ok(List.of()))
        .options(HandlerOptions.nonTransactional());
  }

  private static <T> Result<T> timeOut() throws TimeoutException {
    throw new TimeoutException();
  }

  private static void assertRetryable(Result<?> result, boolean expected) {
    assertThat(failed(result, Status.SERVICE_UNAVAILABLE).retryable()).isEqualTo(expected);
  }

  private void assertAbandoned(Handler<Order, ?> command) {
    failed(command.handle(ORDER, ALICE, KEY), Status.OUTCOME_UNKNOWN, "IDEMPOTENCY_ABANDONED");
    assertThat(runs).hasValue(1);
  }

  enum Effect {
    WRITE,
    NESTED_MUTATION,
    NESTED_COMMAND_THAT_WRITES,
    NESTED_COMMAND_THAT_THROWS,
    THROW
  }

  @ParameterizedTest
  @EnumSource
  void neitherInvitesNorRunsARetryOnceItMayHaveActed(Effect effect) {
    Registry registry = registry();
    PlaceOrder mutation = placeOrder(registry);
    var inner =
        TestHandler.<Boolean, Ticket>of(
                "Inner", (writes, ctx) -> writes ? mutation.handle(ORDER, ALICE) : timeOut())
            .options(HandlerOptions.nonTransactional())
            .register(registry);
    var command =
        command(
                (order, ctx) -> {
                  switch (effect) {
                    case WRITE -> Sql.update(ctx.connection(), "insert into orders values (1)");
                    case NESTED_MUTATION -> fresh(mutation.handle(order, ALICE));
                    case NESTED_COMMAND_THAT_WRITES -> fresh(inner.handle(true, ALICE));
                    case NESTED_COMMAND_THAT_THROWS ->
                        assertRetryable(inner.handle(false, ALICE), false);
                    case THROW -> timeOut();
                  }
                  return Result.unavailable("Try later.");
                })
            .register(registry);

    assertRetryable(command.handle(ORDER, ALICE), false);
    runs.set(0);
    assertRetryable(command.handle(ORDER, ALICE, KEY), false);
    assertAbandoned(command);
  }

  @Test
  void freesTheKeyOfAFailureThatFollowsOnlyReadsAndARollback() {
    Registry registry = registry();
    PlaceOrder mutation = placeOrder(registry);
    mutation.next(success -> Result.unavailable("Try later."));
    var command =
        command(
                (order, ctx) -> {
                  Sql.longs(ctx.connection(), "select id from orders");
                  return ((Result.Failure<Ticket>) mutation.handle(order, ALICE)).propagate();
                })
            .register(registry);

    assertRetryable(command.handle(ORDER, ALICE, KEY), true);

    fresh(command.handle(new Order(2), ALICE, KEY));
  }

  @Test
  void freesTheKeyWhenAuthorizeTimesOut() {
    var slow = new AtomicBoolean(true);
    var command =
        command((order, ctx) -> Result.ok(List.of()))
            .authorize(
                (order, ctx) -> {
                  Sql.longs(ctx.connection(), "select id from orders");
                  return slow.getAndSet(false) ? timeOut() : Result.ok();
                })
            .register(registry());

    assertRetryable(command.handle(ORDER, ALICE, KEY), true);

    fresh(command.handle(ORDER, ALICE, KEY));
  }

  @Test
  void freesAClaimThatWasCommittedJustAsItsCallWasCanceled() {
    var faults = new Faults();
    var command =
        command((order, ctx) -> Result.ok(List.of()))
            .register(registry(builder -> builder.dataSource(faults.wrap(db.pool()))));
    Cancellation cancellation = Cancellation.create();
    faults.after(
        Faults.commit(),
        () -> {
          cancellation.cancel();
          throw new SQLException("lost", "08006");
        });

    failed(command.handle(ORDER, ALICE, KEY.withCancellation(cancellation)), Status.CANCELED);

    assertThat(db.count("handrail_idempotency")).isZero();
    assertThat(runs).hasValue(0);
  }

  @Test
  void storesItsAnswerAlthoughThePoolIsBrieflyEmpty() {
    var faults = new Faults();
    var command =
        command(
                (order, ctx) -> {
                  for (int i = 0; i < 3; i++) {
                    faults.before(
                        Faults.method("DataSource.getConnection"),
                        Faults.raise(new SQLTransientConnectionException()));
                  }
                  return Result.ok(List.of("done"));
                })
            .register(registry(builder -> builder.dataSource(faults.wrap(db.pool()))));

    fresh(command.handle(ORDER, ALICE, KEY));

    assertThat(faults.isSpent()).isTrue();
    assertThat(replayed(command.handle(ORDER, ALICE, KEY))).containsExactly("done");
  }

  @Test
  void freesTheKeyOfADenialInTheDatabaseThatAnInterceptorChose() {
    var routed = new AtomicBoolean();
    DataSource pool = db.pool();
    registry(); // Creates the table.
    DataSource router =
        new DelegatingDataSource(pool) {
          @Override
          public Connection getConnection() throws SQLException {
            if (!routed.get()) {
              throw new IllegalStateException("No tenant");
            }
            return super.getConnection();
          }
        };
    Interceptor route =
        call -> {
          routed.set(true);
          try {
            return call.proceed();
          } finally {
            routed.set(false);
          }
        };
    var command =
        command((order, ctx) -> Result.ok(List.of()))
            .authorize((order, ctx) -> Result.forbidden())
            .register(
                registry(
                    b ->
                        b.dataSource(router)
                            .interceptor(route)
                            .idempotency(IdempotencyOptions.defaults())));

    failed(command.handle(ORDER, ALICE, KEY), Status.FORBIDDEN);

    assertThat(db.count("handrail_idempotency")).isZero();
  }

  @Test
  void neverReplaysAValueThatAnInterceptorHeldBack() {
    Interceptor hide = call -> call.proceed().isSuccess() ? Result.notFound() : Result.conflict();
    var command =
        command((order, ctx) -> Result.ok(List.of("private")))
            .register(registry(builder -> builder.interceptor(hide)));

    failed(command.handle(ORDER, ALICE, KEY), Status.NOT_FOUND);

    assertAbandoned(command);
  }

  @Test
  void replaysAValueAsAnInterceptorLeftIt() {
    Interceptor mask =
        call -> {
          Result<?> result = call.proceed();
          ((List<?>) result.orElseThrow()).remove("private");
          return result;
        };
    var command =
        command((order, ctx) -> Result.ok(new ArrayList<>(List.of("public", "private"))))
            .register(registry(builder -> builder.interceptor(mask)));

    assertThat(fresh(command.handle(ORDER, ALICE, KEY))).containsExactly("public");
    assertThat(replayed(command.handle(ORDER, ALICE, KEY))).containsExactly("public");
  }

  @Test
  void replaysACommandWhoseAuthorizeCallsAnother() {
    Registry registry = registry();
    PlaceOrder directory = registry.register(new PlaceOrder(HandlerOptions.nonTransactional()));
    var command =
        command((order, ctx) -> Result.ok(List.of("done")))
            .authorize(
                (order, ctx) -> {
                  directory.handle(order, ctx.request()).orElseThrow();
                  return Result.ok();
                })
            .register(registry);

    fresh(command.handle(ORDER, ALICE, KEY));

    assertThat(replayed(command.handle(ORDER, ALICE, KEY))).containsExactly("done");
    assertThat(directory.runs).hasValue(2);
    assertThat(db.count("orders")).isEqualTo(1);
  }
}
