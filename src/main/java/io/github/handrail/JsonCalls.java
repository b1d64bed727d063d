package io.github.handrail;

import io.github.handrail.internal.json.JsonException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A call by name: check the scopes, parse, then {@code handle}. */
final class JsonCalls {
  private JsonCalls() {}

  @SuppressWarnings("NullAway") // Only a Void input is read as null.
  static Result<?> run(
      @Nullable Registration<Object, Object> target,
      byte[] json,
      RequestContext request,
      CallOptions call) {
    // A handler that has not opted in looks like one that does not exist.
    if (target == null || !Settings.isOn(target.settings.jsonDispatch)) {
      return Result.notFound("There is no such operation.").withTraceId(TraceIds.of(request));
    } else if (!target.settingsFor(call).allows(request)) {
      return target.telemetry.refused(request, Result.forbidden());
    }
    Object input;
    try {
      input = target.binding().readInput(json);
    } catch (JsonException e) {
      return target.telemetry.refused(request, failure(target.name, e));
    } catch (RuntimeException e) {
      return target.telemetry.refused(request, Failures.unhandled(e));
    }
    return target.handler.handle(input, request, call);
  }

  private static Result.Failure<Object> failure(String handler, JsonException e) {
    String detail = String.valueOf(e.getMessage());
    if (e.tooLarge()) {
      return Result.failure(Status.PAYLOAD_TOO_LARGE, Status.PAYLOAD_TOO_LARGE.name(), detail);
    } else if (e.isDefinition()) {
      return Failures.unhandled(new MisuseException(handler + " cannot take JSON. " + detail));
    }
    return Result.invalid(List.of(new InputError(e.pointer(), detail)));
  }
}
