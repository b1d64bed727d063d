package orders;

import io.github.handrail.BaseHandler;
import io.github.handrail.HandlerContext;
import io.github.handrail.Receipt;
import io.github.handrail.Result;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.transaction.Transactional;

/** Saves first and refuses a negative id afterwards, so that there is something to undo. */
@ApplicationScoped
public class PlaceOrder extends BaseHandler<Integer, Integer> {
  @Inject Purchases purchases;
  @Inject Announcer announcer;

  @Override
  @Transactional
  protected Result<Integer> execute(Integer id, HandlerContext ctx) {
    purchases.add(id);
    return id < 0 ? Result.forbidden() : Result.created(id);
  }

  @Override
  protected void afterCommit(Receipt<Integer, Integer> receipt, HandlerContext ctx) {
    announcer.announced.add(receipt.input());
  }
}
