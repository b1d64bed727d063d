package io.github.handrail.support;

import io.github.handrail.BaseHandler;
import io.github.handrail.HandlerContext;
import io.github.handrail.HandlerOptions;
import io.github.handrail.InputError;
import io.github.handrail.Receipt;
import io.github.handrail.Registry;
import io.github.handrail.Result;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * Builds a handler from lambdas. Its type arguments are erased, so JSON calls need a real class.
 */
public final class TestHandler<I, O> {
  /** The body of {@code execute} or {@code authorize}. */
  public interface Body<I, O> {
    Result<O> run(I input, HandlerContext ctx) throws Exception;
  }

  /** The body of {@code afterCommit}. */
  public interface Hook<I, O> {
    void run(Receipt<I, O> receipt, HandlerContext ctx) throws Exception;
  }

  private final String name;
  private final Body<I, O> execute;
  private HandlerOptions options = HandlerOptions.defaults();
  private Function<I, List<InputError>> validate = input -> List.of();
  private Body<I, Void> authorize = (input, ctx) -> Result.ok();
  private UnaryOperator<Result.Failure<O>> mapFailure;
  private Hook<I, O> hook;

  private TestHandler(String name, Body<I, O> execute) {
    this.name = name;
    this.execute = execute;
  }

  public static <I, O> TestHandler<I, O> of(String name, Body<I, O> execute) {
    return new TestHandler<>(name, execute);
  }

  public TestHandler<I, O> options(HandlerOptions options) {
    this.options = options;
    return this;
  }

  public TestHandler<I, O> validate(Function<I, List<InputError>> validate) {
    this.validate = validate;
    return this;
  }

  public TestHandler<I, O> authorize(Body<I, Void> authorize) {
    this.authorize = authorize;
    return this;
  }

  public TestHandler<I, O> mapFailure(UnaryOperator<Result.Failure<O>> mapFailure) {
    this.mapFailure = mapFailure;
    return this;
  }

  public TestHandler<I, O> afterCommit(Hook<I, O> hook) {
    this.hook = hook;
    return this;
  }

  /**
   * The handler, not yet registered. It overrides {@code afterCommit} and {@code mapFailure} only
   * if they are set.
   */
  public BaseHandler<I, O> build() {
    if (mapFailure != null) {
      return hook == null ? new Mapping() : new HookedMapping();
    }
    return hook == null ? new Plain() : new Hooked();
  }

  public BaseHandler<I, O> register(Registry registry) {
    return registry.register(build());
  }

  private class Plain extends BaseHandler<I, O> {
    @Override
    protected String name() {
      return name;
    }

    @Override
    protected HandlerOptions defaultOptions() {
      return options;
    }

    @Override
    protected List<InputError> validate(I input) {
      return validate.apply(input);
    }

    @Override
    protected Result<Void> authorize(I input, HandlerContext ctx) throws Exception {
      return authorize.run(input, ctx);
    }

    @Override
    protected Result<O> execute(I input, HandlerContext ctx) throws Exception {
      return execute.run(input, ctx);
    }
  }

  private class Hooked extends Plain {
    @Override
    protected void afterCommit(Receipt<I, O> receipt, HandlerContext ctx) throws Exception {
      hook.run(receipt, ctx);
    }
  }

  private final class Mapping extends Plain {
    @Override
    protected Result.Failure<O> mapFailure(Result.Failure<O> failure) {
      return mapFailure.apply(failure);
    }
  }

  private final class HookedMapping extends Hooked {
    @Override
    protected Result.Failure<O> mapFailure(Result.Failure<O> failure) {
      return mapFailure.apply(failure);
    }
  }
}
