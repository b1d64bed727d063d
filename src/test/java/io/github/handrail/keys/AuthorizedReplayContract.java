package io.github.handrail.keys;

import static io.github.handrail.keys.Outcomes.failed;
import static io.github.handrail.keys.Outcomes.fresh;
import static io.github.handrail.keys.Outcomes.replayed;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.HandlerContext;
import io.github.handrail.HandlerOptions;
import io.github.handrail.HookOptions;
import io.github.handrail.InputError;
import io.github.handrail.Interceptor;
import io.github.handrail.Registry;
import io.github.handrail.Result;
import io.github.handrail.Status;
import io.github.handrail.keys.PlaceOrder.Order;
import io.github.handrail.spring.SpringTransactions;
import io.github.handrail.support.Signal;
import io.github.handrail.support.Sql;
import io.github.handrail.support.TestDatabase;
import io.github.handrail.support.TestHandler;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;

/** Who may see a stored answer, for each form of call, with and without Spring's transactions. */
abstract class AuthorizedReplayContract extends Shop {
  enum Form {
    TYPED,
    JSON,
    BATCH,
    COMMAND
  }

  private final boolean spring;
  private final List<Boolean> replaying = new ArrayList<>();
  private TestHandler.Body<Order, Void> check = (order, ctx) -> Result.ok();
  private Interceptor outer = Interceptor.Invocation::proceed;
  private Interceptor inner = Interceptor.Invocation::proceed;
  private List<InputError> errors = List.of();
  private DataSource pool;
  private Registry registry;
  private PlaceOrder handler;
  private Form form;

  AuthorizedReplayContract(TestDatabase.Source source, boolean spring) {
    super(source);
    this.spring = spring;
  }

  /** Makes the first call, and returns its value. */
  private Object begin(Form chosen) {
    form = chosen;
    pool = db.pool(1, true);
    registry =
        registry(
            builder -> {
              if (spring) {
                builder.transactions(SpringTransactions.of(new JdbcTransactionManager(pool), pool));
              }
              builder.interceptor(call -> outer.intercept(call));
              return builder.interceptor(call -> inner.intercept(call)).dataSource(pool);
            });
    var kind = form == Form.COMMAND ? HandlerOptions.nonTransactional() : HandlerOptions.mutation();
    handler =
        registry.register(
            new PlaceOrder(kind.withJsonDispatch(true)) {
              @Override
              protected String name() {
                return "PlaceOrder";
              }

              @Override
              protected List<InputError> validate(Order order) {
                return errors;
              }

              @Override
              protected Result<Void> authorize(Order order, HandlerContext ctx) throws Exception {
                Result<Void> decision = check.run(order, ctx);
                replaying.add(ctx.replaying());
                return decision;
              }
            });
    return fresh(call());
  }

  private Result<?> call() {
    return switch (form) {
      case TYPED, COMMAND -> send(handler);
      case JSON -> registry.dispatchJson("PlaceOrder", "{\"id\":1}".getBytes(UTF_8), ALICE, KEY);
      case BATCH -> registry.dispatchAll(List.of(new Order(0), ORDER), ALICE, KEY);
    };
  }

  private void assertWithheld() {
    assertThat(failed(call(), Status.FORBIDDEN, "IDEMPOTENCY_REPLAY_FORBIDDEN").message())
        .contains("succeeded");
  }

  private void write(HandlerContext ctx) throws SQLException {
    Sql.update(ctx.connection(), "insert into orders values (-1)");
  }

  @ParameterizedTest
  @EnumSource
  void withholdsTheValueOnlyFromACallerWhoIsDenied(Form chosen) {
    Object first = begin(chosen);
    assertThat(replaying).containsOnly(false);
    replaying.clear();

    check = (order, ctx) -> order.equals(ORDER) ? Result.forbidden() : Result.ok();
    assertWithheld();
    check = (order, ctx) -> Result.unauthenticated();
    assertWithheld();
    check = (order, ctx) -> Result.ok(Result.<Void>forbidden().orElseThrow());
    assertWithheld();
    check = (order, ctx) -> Result.unavailable("The directory is down.");
    failed(call(), Status.SERVICE_UNAVAILABLE);

    errors = List.of(new InputError("/id", "No longer sold."));
    check = (order, ctx) -> Result.notFound();
    assertThat((Object) replayed(call())).isEqualTo(first);
    check = (order, ctx) -> Result.ok(Result.<Void>notFound().orElseThrow());
    assertThat((Object) replayed(call())).isEqualTo(first);
    assertThat(replaying).containsOnly(true);
    assertThat(handler.runs).hasValue(form == Form.BATCH ? 2 : 1);
  }

  @ParameterizedTest
  @EnumSource
  void letsNoInterceptorSpareACallerTheOtherChecks(Form chosen) {
    Object first = begin(chosen);

    List<Interceptor> rateLimits =
        List.of(
            call -> Result.tooManyRequests("Slow down."),
            call -> Result.ok(Result.tooManyRequests("Slow down.").orElseThrow()));
    for (Interceptor limit : rateLimits) {
      outer = limit;
      check = (order, ctx) -> Result.forbidden();
      assertWithheld();
      check = (order, ctx) -> Result.ok();
      inner = call -> Result.forbidden();
      assertWithheld();
      inner = call -> Result.unavailable("The directory is down.");
      failed(call(), Status.SERVICE_UNAVAILABLE);
      inner = Interceptor.Invocation::proceed;
      assertThat((Object) replayed(call())).isEqualTo(first);
    }

    outer = call -> call.proceed().isSuccess() ? Result.conflict() : Result.notFound();
    inner = call -> Result.forbidden();
    assertWithheld();

    inner = Interceptor.Invocation::proceed;
    check = (order, ctx) -> Result.ok(List.<Void>of().get(0));
    outer =
        call -> {
          try {
            return call.proceed();
          } catch (IndexOutOfBoundsException e) {
            return Result.notFound();
          }
        };
    failed(call(), Status.UNHANDLED_EXCEPTION);
  }

  @ParameterizedTest
  @EnumSource
  void undoesWhatTheChecksWrite(Form chosen) {
    begin(chosen);
    var hooks = new AtomicInteger();
    var audit =
        TestHandler.<Void, Void>of("Audit", (none, ctx) -> Result.ok())
            .options(HandlerOptions.mutation().withHooks(HookOptions.defaults().withCapacity(1)))
            .afterCommit((receipt, ctx) -> hooks.incrementAndGet())
            .register(registry);
    List<Status> audits = new ArrayList<>();
    outer =
        call -> {
          write(call.context());
          if (!call.handler().equals("Audit")) {
            audits.add(audit.handle(null, ALICE).status());
          }
          Result<?> result = call.proceed();
          write(call.context());
          return result;
        };
    check =
        (order, ctx) -> {
          if (spring) {
            new JdbcTemplate(pool).update("insert into orders values (-1)");
          }
          write(ctx);
          return Result.ok();
        };

    replayed(call());
    replayed(call());

    assertThat(registry.awaitHooks(Signal.PATIENCE)).isTrue();
    assertThat(db.count("orders where id = -1")).isZero();
    assertThat(audits).containsOnly(Status.OK);
    assertThat(hooks).hasValue(0);
  }
}
