package io.github.handrail.bench;

import io.github.handrail.BaseHandler;
import io.github.handrail.CallOptions;
import io.github.handrail.HandlerContext;
import io.github.handrail.IdempotencyOptions;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.support.Sql;
import java.sql.SQLException;
import javax.sql.DataSource;

/** A {@link Purchase} in each of the ways that Handrail offers. */
final class PurchaseHandlers implements AutoCloseable {
  private static final RequestContext USER = RequestContext.builder().userId(Rig.USER).build();

  private interface Writes {
    void make(Purchase purchase, int price, HandlerContext ctx) throws SQLException;
  }

  private final Registry registry;
  private final Buy queued;
  private final Buy direct;
  private final Buy audited;
  private final Buy composed;

  PurchaseHandlers(DataSource pool) {
    var keys = IdempotencyOptions.defaults().withCreateTable(true);
    registry = Registry.builder().dataSource(pool).idempotency(keys).build();
    var part = registry.register(new Part());
    queued = registry.register(new Buy("Queued", PurchaseHandlers::queue));
    direct =
        registry.register(
            new Buy(
                "Direct",
                (purchase, price, ctx) -> PurchasePeers.batch(ctx.connection(), purchase, price)));
    audited =
        registry.register(
            new Buy(
                "Audited",
                (purchase, price, ctx) -> {
                  ctx.queueWrite(Purchase.AUDIT, purchase.id());
                  queue(purchase, price, ctx);
                }));
    composed =
        registry.register(
            new Buy(
                "Composed",
                (purchase, price, ctx) ->
                    purchase.writes(price).forEach(write -> part.handleOrThrow(write, USER))));
  }

  private static void queue(Purchase purchase, int price, HandlerContext ctx) throws SQLException {
    for (Purchase.Write write : purchase.writes(price)) {
      ctx.queueWrite(write.sql(), write.values().toArray());
    }
  }

  void queued(Purchase purchase) {
    queued.handleOrThrow(purchase, USER);
  }

  void direct(Purchase purchase) {
    direct.handleOrThrow(purchase, USER);
  }

  void keyed(Purchase purchase) {
    audited.handleOrThrow(
        purchase, USER, CallOptions.defaults().withIdempotencyKey(Orders.freshKey()));
  }

  void composed(Purchase purchase) {
    composed.handleOrThrow(purchase, USER);
  }

  @Override
  public void close() {
    registry.close();
  }

  private static final class Buy extends BaseHandler<Purchase, Integer> {
    private final String name;
    private final Writes writes;

    Buy(String name, Writes writes) {
      this.name = name;
      this.writes = writes;
    }

    @Override
    public String name() {
      return name;
    }

    @Override
    protected Result<Integer> execute(Purchase purchase, HandlerContext ctx) throws SQLException {
      int price = Sql.longs(ctx.connection(), Purchase.READ, purchase.item()).get(0).intValue();
      writes.make(purchase, price, ctx);
      return Result.created(price);
    }
  }

  private static final class Part extends BaseHandler<Purchase.Write, Void> {
    @Override
    protected Result<Void> execute(Purchase.Write write, HandlerContext ctx) throws SQLException {
      ctx.queueWrite(write.sql(), write.values().toArray());
      return Result.ok();
    }
  }
}
