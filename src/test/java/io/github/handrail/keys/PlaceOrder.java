package io.github.handrail.keys;

import io.github.handrail.BaseHandler;
import io.github.handrail.Dispatchable;
import io.github.handrail.HandlerContext;
import io.github.handrail.HandlerOptions;
import io.github.handrail.Receipt;
import io.github.handrail.Result;
import io.github.handrail.support.Sql;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;

/** Inserts a row each time it runs, and answers with a ticket that no other run would give. */
class PlaceOrder extends BaseHandler<PlaceOrder.Order, PlaceOrder.Ticket> {
  record Order(int id) implements Dispatchable<Ticket> {}

  record Ticket(int order, UUID serial) {}

  /** What a run does after its insert. */
  interface Ending {
    Result<Ticket> end(Result<Ticket> success) throws Exception;
  }

  final AtomicInteger runs = new AtomicInteger();
  final Queue<Ticket> hooked = new ConcurrentLinkedQueue<>();
  private final Queue<Ending> endings = new ConcurrentLinkedQueue<>();
  private final HandlerOptions options;

  PlaceOrder(HandlerOptions options) {
    this.options = options;
  }

  /** Scripts one run. Runs beyond the script succeed. */
  void next(Ending ending) {
    endings.add(ending);
  }

  @Override
  protected HandlerOptions defaultOptions() {
    return options;
  }

  @Override
  protected Result<Ticket> execute(Order order, HandlerContext ctx) throws Exception {
    runs.incrementAndGet();
    Sql.update(ctx.connection(), "insert into orders values (?)", order.id());
    Result<Ticket> success = Result.created(new Ticket(order.id(), UUID.randomUUID()));
    Ending ending = endings.poll();
    return ending == null ? success : ending.end(success);
  }

  /** The same as a mutation, which alone may have a hook. */
  static class Hooked extends PlaceOrder {
    Hooked(HandlerOptions options) {
      super(options);
    }

    @Override
    protected String name() {
      return "PlaceOrder";
    }

    @Override
    protected void afterCommit(Receipt<Order, Ticket> receipt, HandlerContext ctx) {
      hooked.add(receipt.output());
    }
  }
}
