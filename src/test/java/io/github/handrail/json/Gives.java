package io.github.handrail.json;

import io.github.handrail.BaseHandler;
import io.github.handrail.HandlerContext;
import io.github.handrail.Result;

/** Returns a given output. Each use is a subclass, which fixes the type. */
public abstract class Gives<T> extends BaseHandler<String, T> {
  private final T output;

  protected Gives(T output) {
    this.output = output;
  }

  @Override
  protected String name() {
    return "Gives";
  }

  @Override
  protected Result<T> execute(String input, HandlerContext ctx) {
    return Result.ok(output);
  }
}
