package io.github.handrail.bench;

import io.github.handrail.BaseHandler;
import io.github.handrail.CallOptions;
import io.github.handrail.HandlerContext;
import io.github.handrail.HandlerOptions;
import io.github.handrail.Receipt;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.ScopeRequirement;
import java.sql.SQLException;

/** Handrail with its defaults. */
final class WithHandrail implements Contender {
  final RequestContext request =
      RequestContext.builder().userId(Rig.USER).scopes(Rig.SCOPE).build();

  private final Registry registry;
  private final PlaceOrder handler;

  WithHandrail(Rig rig) {
    this(rig, builder(rig));
  }

  WithHandrail(Rig rig, Registry.Builder builder) {
    registry = builder.build();
    handler = registry.register(rig.hook() == null ? new PlaceOrder(rig) : new Hooked(rig));
  }

  static Registry.Builder builder(Rig rig) {
    return Registry.builder()
        .dataSource(rig.dataSource())
        .meterRegistry(rig.meters())
        .openTelemetry(rig.openTelemetry());
  }

  static HandlerOptions options() {
    return HandlerOptions.mutation().withScopes(ScopeRequirement.anyOf(Rig.SCOPE));
  }

  @Override
  public String call(String input) {
    return handler.handle(input, request).orElseThrow();
  }

  String call(String input, CallOptions options) {
    return handler.handle(input, request, options).orElseThrow();
  }

  @Override
  public void close() {
    registry.close();
  }

  private static class PlaceOrder extends BaseHandler<String, String> {
    final Rig rig;

    PlaceOrder(Rig rig) {
      this.rig = rig;
    }

    @Override
    protected String name() {
      return Rig.HANDLER;
    }

    @Override
    protected HandlerOptions defaultOptions() {
      return options();
    }

    @Override
    protected Result<String> execute(String input, HandlerContext ctx) throws SQLException {
      return Result.ok(rig.work().run(ctx.connection(), input));
    }
  }

  private static final class Hooked extends PlaceOrder {
    Hooked(Rig rig) {
      super(rig);
    }

    @Override
    protected void afterCommit(Receipt<String, String> receipt, HandlerContext ctx) {
      rig.hook().accept(receipt.input());
    }
  }
}
