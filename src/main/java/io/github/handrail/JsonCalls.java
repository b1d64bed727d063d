package io.github.handrail;

import io.github.handrail.internal.value.LazyId;
import io.github.handrail.internal.value.ValueException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A call by name: check the scopes, parse, then {@code handle}. */
final class JsonCalls {
  private JsonCalls() {}

  @SuppressWarnings("NullAway") // The input is null until it is read, and after that only if Void.
  static Result<?> run(
      Services services,
      String name,
      @Nullable Registration<Object, Object> target,
      byte[] json,
      RequestContext request,
      CallOptions options) {
    // A handler that has not opted in looks like one that does not exist.
    if (target == null || !Settings.isOn(target.settings.jsonDispatch)) {
      String traceId = request.caller.traceId(null, Frame.currentTraceId());
      Result<?> unknown = Result.notFound("There is no such operation.").withTraceId(traceId);
      return services.afterCall.refused(name, null, request, unknown);
    }
    Settings settings = target.settingsFor(options);
    if (!settings.allows(request)) {
      return target.refuse(null, request, Result.forbidden());
    }
    // The call's time starts here, since parsing can take long.
    var call =
        new Call<>(target, null, request, options, settings, new LazyId(), "", Frame.current());
    Object input;
    try {
      input = read(call, json);
    } catch (RuntimeException e) {
      return target.refuse(null, request, Failures.of(call, e));
    }
    CallOptions rest =
        settings.timeout == null ? options : options.withTimeout(call.remaining().get());
    return target.handler.handle(input, request, call.key == null ? rest : rest.withJsonBody(json));
  }

  private static @Nullable Object read(Call<?, ?> call, byte[] json) {
    try {
      return call.self.binding().readInput(json, call::isStopped);
    } catch (ValueException e) {
      // What is refused today may have been accepted when it was first sent with this key.
      boolean keyed = call.key != null && !call.isReadOnly() && !e.isDefinition();
      if (keyed && Keys.hasSucceeded(call, json, () -> readAgain(call, json))) {
        return readAgain(call, json);
      } else if (e.tooLarge() || e.isDefinition()) {
        throw Failures.refusal(e, call.self.name + " cannot take JSON");
      }
      var error = new InputError(e.pointer(), String.valueOf(e.getMessage()));
      throw new FailureException(Result.invalid(List.of(error)));
    }
  }

  private static @Nullable Object readAgain(Call<?, ?> call, byte[] json) {
    try {
      return call.self.bind(call.self.services.lenientJson()).readInput(json, call::isStopped);
    } catch (ValueException e) {
      // With no input to give to authorize, the stored answer cannot be shown.
      throw new FailureException(Replays.unreadable(null));
    }
  }
}
