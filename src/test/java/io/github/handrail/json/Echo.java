package io.github.handrail.json;

import static io.github.handrail.keys.Outcomes.failed;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.BaseHandler;
import io.github.handrail.HandlerContext;
import io.github.handrail.HandlerOptions;
import io.github.handrail.InputError;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.Status;
import java.util.List;

/** Returns its input, with no database. Each use is a subclass, which fixes the type. */
abstract class Echo<T> extends BaseHandler<T, T> {
  @Override
  protected String name() {
    return "Echo";
  }

  @Override
  protected HandlerOptions defaultOptions() {
    return HandlerOptions.nonTransactional().withJsonDispatch(true);
  }

  @Override
  protected Result<T> execute(T input, HandlerContext ctx) {
    return Result.ok(input);
  }

  /** Sends JSON, written with single quotes, to the registry's echo. */
  static Result<?> send(Registry registry, String json) {
    return registry.dispatchJson(
        "Echo", json.replace('\'', '"').getBytes(UTF_8), RequestContext.anonymous());
  }

  /** The same, in a registry of its own. */
  Result<?> receive(Registry.Builder builder, String json) {
    try (Registry registry = builder.build()) {
      registry.register(this);
      return send(registry, json);
    }
  }

  Result<?> receive(String json) {
    return receive(Registry.builder(), json);
  }

  /** The one thing that was wrong with an input. */
  static InputError refusal(Result<?> result) {
    List<InputError> errors = failed(result, Status.VALIDATION_FAILED).inputErrors();
    assertThat(errors).hasSize(1);
    return errors.get(0);
  }
}
