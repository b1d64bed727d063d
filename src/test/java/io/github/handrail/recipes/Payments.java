package io.github.handrail.recipes;

import io.github.handrail.BaseHandler;
import io.github.handrail.Handler;
import io.github.handrail.HandlerContext;
import io.github.handrail.HandlerOptions;
import io.github.handrail.Receipt;
import io.github.handrail.Result;
import io.github.handrail.support.Sql;
import java.sql.SQLException;
import java.time.Duration;
import java.util.UUID;

/** A payment in three steps: begin, charge the card, finish. */
final class Payments {
  private Payments() {}

  record Charge(String order, long cents) {}

  record Approval(String code) {}

  record Finish(UUID id, Approval approval) {}

  record Payment(UUID id, String approval) {}

  /** It charges once for each key, and answers a repeat as it did the first time. */
  interface Processor {
    Approval charge(Charge charge, UUID key) throws Exception;
  }

  static class Pay extends BaseHandler<Charge, Payment> {
    private final Handler<Charge, UUID> begin;
    private final Processor processor;
    private final Handler<Finish, Payment> finish;

    Pay(Handler<Charge, UUID> begin, Processor processor, Handler<Finish, Payment> finish) {
      this.begin = begin;
      this.processor = processor;
      this.finish = finish;
    }

    @Override
    protected HandlerOptions defaultOptions() {
      return HandlerOptions.nonTransactional()
          .withIdempotencyKeyRequired(true)
          .withResume(Duration.ofSeconds(30));
    }

    @Override
    protected Result<Payment> execute(Charge charge, HandlerContext ctx) throws Exception {
      UUID id = begin.handle(charge, ctx.request(), ctx.step("begin")).orElseThrow();
      Approval approval = processor.charge(charge, ctx.operationId());
      return finish.handle(new Finish(id, approval), ctx.request(), ctx.step("finish"));
    }
  }

  static final class BeginPayment extends BaseHandler<Charge, UUID> {
    @Override
    protected Result<UUID> execute(Charge charge, HandlerContext ctx) throws SQLException {
      UUID id = UUID.randomUUID();
      Sql.update(ctx.connection(), "insert into payments values (?, ?, null)", id, charge.order());
      return Result.created(id);
    }

    @Override
    protected void afterCommit(Receipt<Charge, UUID> receipt, HandlerContext ctx)
        throws SQLException {
      Sql.update(ctx.connection(), "insert into notices values (?, 'begun')", receipt.output());
    }
  }

  static final class FinishPayment extends BaseHandler<Finish, Payment> {
    @Override
    protected Result<Payment> execute(Finish finish, HandlerContext ctx) throws SQLException {
      String code = finish.approval().code();
      Sql.update(
          ctx.connection(), "update payments set approval = ? where id = ?", code, finish.id());
      return Result.ok(new Payment(finish.id(), code));
    }

    @Override
    protected void afterCommit(Receipt<Finish, Payment> receipt, HandlerContext ctx)
        throws SQLException {
      Sql.update(
          ctx.connection(), "insert into notices values (?, 'finished')", receipt.input().id());
    }
  }
}
