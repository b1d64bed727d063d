package io.github.handrail;

import static java.util.Objects.requireNonNull;

import io.github.handrail.internal.json.Json;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.IntBinaryOperator;
import org.jspecify.annotations.Nullable;

/** The private handler behind {@link Registry#dispatchAll}: a loop of nested calls. */
final class Batch extends BaseHandler<List<Dispatchable<?>>, List<@Nullable Object>> {
  static final String NAME = "handrail.batch";

  private final Directory directory;

  Batch(Directory directory) {
    this.directory = directory;
  }

  /** Checks the size and every operation's scopes, and only then runs any. */
  Result<List<@Nullable Object>> run(
      List<? extends Dispatchable<?>> given, RequestContext request, CallOptions call) {
    Registration<?, ?> self = requireNonNull(registration);
    if (given.size() > self.services.maxBatchSize) {
      String message = "A batch can have at most " + self.services.maxBatchSize + " operations.";
      Status status = Status.PAYLOAD_TOO_LARGE;
      return self.telemetry.refused(request, Result.failure(status, status.name(), message));
    }
    List<Dispatchable<?>> operations = List.copyOf(given);
    // One transaction has to suit them all.
    var shared = new Settings();
    for (int i = 0; i < operations.size(); i++) {
      Registration<?, ?> operation = directory.byInput(operations.get(i));
      if (!operation.settings.allows(request)) {
        return operation.telemetry.refused(request, Result.forbidden().atIndex(i).propagate());
      }
      shared.isolation = pick(Math::max, shared.isolation, operation.settings.isolation);
      shared.conflictRetries =
          pick(Math::min, shared.conflictRetries, operation.settings.conflictRetries);
    }
    return handle(operations, request, call.over(shared));
  }

  private static @Nullable Integer pick(
      IntBinaryOperator choice, @Nullable Integer a, @Nullable Integer b) {
    if (a == null || b == null) {
      return a == null ? b : a;
    }
    return choice.applyAsInt(a, b);
  }

  @Override
  protected Result<List<@Nullable Object>> execute(
      List<Dispatchable<?>> operations, HandlerContext ctx) {
    List<@Nullable Object> outputs = new ArrayList<>(operations.size());
    for (Dispatchable<?> operation : operations) {
      Result<?> result = directory.byInput(operation).handler.handle(operation, ctx.request());
      if (result instanceof Result.Failure<?> failure) {
        return failure.atIndex(outputs.size()).propagate();
      }
      outputs.add(result.orElseThrow());
    }
    return Result.ok(Collections.unmodifiableList(outputs));
  }

  /** Returns how each operation's output is stored, given this handler's input. */
  List<Json.Binding> bindings(@Nullable Object operations) {
    return ((List<?>) requireNonNull(operations))
        .stream().map(operation -> directory.byInput(operation).binding()).toList();
  }
}
