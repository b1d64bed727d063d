package io.github.handrail.bench;

import io.github.handrail.BaseHandler;
import io.github.handrail.Dispatchable;
import io.github.handrail.HandlerContext;
import io.github.handrail.HandlerOptions;
import io.github.handrail.RedactData;
import io.github.handrail.Result;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/** The inputs and handlers of {@link WidthBenchmark}. */
final class Carts {
  private Carts() {}

  enum Ending {
    OK,
    RETURN_FAILURE,
    THROW
  }

  /** Its JSON has about 50 bytes, and 50 more a line. */
  record Cart(Ending ending, int depth, @RedactData String card, List<Line> lines)
      implements Dispatchable<Integer> {
    static Cart of(Ending ending, int depth, int lines) {
      List<Line> content =
          IntStream.range(0, lines)
              .mapToObj(i -> new Line("article-" + (100_000 + i), 1 + i % 9, i % 2 == 0))
              .toList();
      return new Cart(ending, depth, "4242", content);
    }
  }

  record Line(String sku, int quantity, boolean gift) {}

  /** Takes the connection, calls itself to the cart's depth, and ends as the cart says. */
  static final class Checkout extends BaseHandler<Cart, Integer> {
    @Override
    protected HandlerOptions defaultOptions() {
      return WithHandrail.options().withJsonDispatch(true);
    }

    @Override
    protected Result<Integer> execute(Cart cart, HandlerContext ctx) throws SQLException {
      Objects.requireNonNull(ctx.connection());
      if (cart.depth() > 0) {
        var inner = new Cart(cart.ending(), cart.depth() - 1, cart.card(), cart.lines());
        return handle(inner, ctx.request());
      }
      return switch (cart.ending()) {
        case OK -> Result.ok(cart.lines().size());
        case RETURN_FAILURE -> Result.notFound();
        case THROW -> throw new IllegalStateException("The cart asked for it");
      };
    }
  }

  /** Returns a handler whose class, name and input type are all new. */
  static BaseHandler<?, ?> bystander() {
    Class<?> input = Subclasses.instantiate(OtherInput.class).getClass();
    return Subclasses.instantiate(Bystander.class, input);
  }

  abstract static class OtherInput implements Dispatchable<Void> {}

  abstract static class Bystander<T> extends BaseHandler<T, Void> {
    @Override
    protected Result<Void> execute(T input, HandlerContext ctx) {
      return Result.ok();
    }
  }
}
