package io.github.handrail.soak;

import io.github.handrail.BaseHandler;
import io.github.handrail.Dispatchable;
import io.github.handrail.HandlerContext;
import io.github.handrail.HandlerOptions;
import io.github.handrail.Registry;
import io.github.handrail.Result;
import io.github.handrail.soak.Bank.Posted;
import io.github.handrail.soak.Event.Attempt;
import io.github.handrail.soak.Event.Charged;
import io.github.handrail.support.Sql;
import java.net.SocketTimeoutException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;

/** A resumable payment: a step, a charge outside the database, and another step. */
final class Checkout extends BaseHandler<Checkout.Payment, Posted> {
  static final String BEGIN = "begin";
  static final String FINISH = "finish";

  /** Shorter than an outage, so that a holder sometimes runs beside its successor. */
  private static final Duration LEASE = Duration.ofSeconds(1);

  record Payment(long order) implements Dispatchable<Posted> {}

  /** {@code after} is the stamp of the step before, so that a changed replay changes this input. */
  private record Step(long order, String name, String after) {}

  private final WriteStep step;
  private final Consumer<Charged> processor;

  private Checkout(WriteStep step, Consumer<Charged> processor) {
    this.step = step;
    this.processor = processor;
  }

  /** No unique key: the table must take a repeated step for the checker to see one. */
  static void createTable(Connection connection) throws SQLException {
    Sql.update(connection, "create table steps (order_id bigint, name text, stamp text)");
  }

  static void register(Registry registry, Consumer<Charged> processor) {
    registry.register(new Checkout(registry.register(new WriteStep()), processor));
  }

  @Override
  protected HandlerOptions defaultOptions() {
    return HandlerOptions.nonTransactional().withIdempotencyKeyRequired(true).withResume(LEASE);
  }

  @Override
  protected Result<Posted> execute(Payment payment, HandlerContext ctx)
      throws SocketTimeoutException {
    String begun = take(new Step(payment.order(), BEGIN, ""), ctx);
    processor.accept(new Charged(payment.order(), ctx.operationId()));
    // One charge in five loses its reply, so that many payments are resumed.
    if (ctx.request().attribute(Attempt.class).orElseThrow().id() % 5 == 0) {
      throw new SocketTimeoutException("Injected");
    }
    String finished = take(new Step(payment.order(), FINISH, begun), ctx);
    return Result.ok(new Posted(List.of(begun, finished)));
  }

  private String take(Step next, HandlerContext ctx) {
    return step.handle(next, ctx.request(), ctx.step(next.name())).orElseThrow();
  }

  private static final class WriteStep extends BaseHandler<Step, String> {
    @Override
    protected Result<String> execute(Step step, HandlerContext ctx) throws SQLException {
      String stamp = UUID.randomUUID().toString();
      ctx.queueWrite("insert into steps values (?, ?, ?)", step.order(), step.name(), stamp);
      return Result.ok(stamp);
    }
  }
}
