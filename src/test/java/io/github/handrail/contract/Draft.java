package io.github.handrail.contract;

import io.github.handrail.HandlerContext;
import io.github.handrail.HandlerOptions;
import io.github.handrail.InputError;
import io.github.handrail.Registry;
import io.github.handrail.Result;
import io.github.handrail.contract.Rig.Op;
import io.github.handrail.contract.Rig.Work;
import io.github.handrail.support.TestHandler;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * A handler in the making, whose input is an id. It runs its steps in the order given and then
 * succeeds, unless {@link #returns} says otherwise. By default it is a mutation without a hook.
 */
final class Draft {
  private interface Step {
    void run(int id, HandlerContext ctx) throws Exception;
  }

  private final Rig rig;
  private final TestHandler<Integer, Void> handler;
  private final List<Step> steps = new ArrayList<>();
  private TestHandler.Body<Integer, Void> ending = (id, ctx) -> Result.ok();

  Draft(Rig rig, String name) {
    this.rig = rig;
    handler = TestHandler.of(name, this::execute);
  }

  /** Inserts the id into {@code items}, and adds a hook that records it, so the two must agree. */
  Draft insertsId() {
    steps.add((id, ctx) -> rig.insert(ctx, id));
    return afterCommit((receipt, ctx) -> rig.recordHook(receipt.input()));
  }

  /** Like {@link #insertsId}, with the insert queued. */
  Draft queuesId() {
    steps.add((id, ctx) -> ctx.queueWrite("insert into items values (?)", id));
    return afterCommit((receipt, ctx) -> rig.recordHook(receipt.input()));
  }

  Draft does(Work work) {
    steps.add((id, ctx) -> work.run(ctx));
    return this;
  }

  /** The last step, which gives the result. */
  Draft returns(TestHandler.Body<Integer, Void> ending) {
    this.ending = ending;
    return this;
  }

  Draft options(HandlerOptions options) {
    handler.options(options);
    return this;
  }

  Draft validate(Function<Integer, List<InputError>> validate) {
    handler.validate(validate);
    return this;
  }

  Draft authorize(TestHandler.Body<Integer, Void> authorize) {
    handler.authorize(authorize);
    return this;
  }

  Draft mapFailure(UnaryOperator<Result.Failure<Void>> mapFailure) {
    handler.mapFailure(mapFailure);
    return this;
  }

  /** Replaces any earlier hook, such as that of {@link #insertsId}. */
  Draft afterCommit(TestHandler.Hook<Integer, Void> hook) {
    handler.afterCommit(hook);
    return this;
  }

  /** Registers with the rig's registry, which starts now if it has not yet. */
  Op register() {
    return register(rig.registry());
  }

  Op register(Registry registry) {
    var registered = handler.register(registry);
    return (id, options) -> registered.handle(id, Rig.REQUEST, options);
  }

  /** Registers and calls, for a handler that is needed only once. */
  Result<Void> call(int id) {
    return register().call(id);
  }

  private Result<Void> execute(int id, HandlerContext ctx) throws Exception {
    for (Step step : steps) {
      step.run(id, ctx);
    }
    return ending.run(id, ctx);
  }
}
