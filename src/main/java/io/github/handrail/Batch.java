package io.github.handrail;

import static java.util.Objects.requireNonNull;

import io.github.handrail.internal.json.Json;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.IntBinaryOperator;
import org.jspecify.annotations.Nullable;

/** The private handler behind {@link Registry#dispatchAll}: a loop of nested calls. */
final class Batch extends BaseHandler<List<Dispatchable<?>>, List<@Nullable Object>>
    implements Registration.Codec<List<Dispatchable<?>>> {
  static final String NAME = "handrail.batch";

  private static final CallOptions AS_ONE = CallOptions.defaults().failingWithCaller();

  private final Directory directory;
  private final Services services;

  /** Joins the registry. It has no interceptors, because each operation passes them. */
  Batch(Directory directory, Services services) {
    this.directory = directory;
    this.services = services;
    // Whether a key is needed is for the operations to say.
    Settings settings = services.defaults.with(s -> s.keyRequired = false);
    registration = new Registration<>(services, this, NAME, settings, List.of(), this);
  }

  /** Checks the size and every operation's scopes, and only then runs any. */
  Result<List<@Nullable Object>> run(
      List<? extends Dispatchable<?>> given, RequestContext request, CallOptions call) {
    Registration<?, ?> self = requireNonNull(registration);
    // The repeat of a keyed batch is replayed whatever the limit is now, so execute checks those.
    if (given.size() > services.maxBatchSize && call.key == null) {
      return self.refuse(given, request, tooLarge());
    }
    List<Dispatchable<?>> operations = List.copyOf(given);
    // One transaction has to suit them all.
    var shared = new Settings();
    for (int i = 0; i < operations.size(); i++) {
      Registration<?, ?> operation = directory.byInput(operations.get(i));
      if (!operation.settings.allows(request)) {
        Result<List<@Nullable Object>> denial =
            operation.recordRefusal(request, Result.forbidden().atIndex(i).propagate());
        return services.afterCall.refused(NAME, operations, request, denial);
      }
      shared.isolation = pick(Math::max, shared.isolation, operation.settings.isolation);
      shared.conflictRetries =
          pick(Math::min, shared.conflictRetries, operation.settings.conflictRetries);
    }
    return handle(operations, request, call.over(shared));
  }

  private Result.Failure<List<@Nullable Object>> tooLarge() {
    String message = "A batch can have at most " + services.maxBatchSize + " operations.";
    return Result.failure(Status.PAYLOAD_TOO_LARGE, Status.PAYLOAD_TOO_LARGE.name(), message);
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
    if (operations.size() > services.maxBatchSize) {
      return tooLarge();
    }
    List<@Nullable Object> outputs = new ArrayList<>(operations.size());
    for (Dispatchable<?> operation : operations) {
      Result<?> result =
          directory.byInput(operation).handler.handle(operation, ctx.request(), AS_ONE);
      if (result instanceof Result.Failure<?> failure) {
        return failure.atIndex(outputs.size()).propagate();
      }
      outputs.add(result.orElseThrow());
    }
    return Result.ok(Collections.unmodifiableList(outputs));
  }

  /**
   * A new batch's operations are authorized as they run. A repeat's do not run, so it is done here.
   */
  @Override
  protected Result<Void> authorize(List<Dispatchable<?>> operations, HandlerContext ctx)
      throws Exception {
    for (int i = 0; ctx.replaying() && i < operations.size(); i++) {
      Object input = operations.get(i);
      Result.Failure<?> withheld =
          Replays.withholdOperation(directory.byInput(input), input, (Frame) ctx);
      if (withheld != null) {
        return withheld.propagate();
      }
    }
    return Result.ok();
  }

  @Override
  protected Object fingerprint(List<Dispatchable<?>> operations) {
    List<@Nullable Object> parts = new ArrayList<>();
    for (Object input : operations) {
      Registration<Object, Object> operation = directory.byInput(input);
      parts.add(operation.name);
      parts.add(operation.handler.fingerprint(input));
    }
    return parts;
  }

  @Override
  public byte[] write(List<Dispatchable<?>> operations, Object outputs) {
    return services.json().writeOutputs(bindings(operations), (List<?>) outputs);
  }

  @Override
  public Object read(List<Dispatchable<?>> operations, byte[] stored, int format) {
    return services.json().readOutputs(bindings(operations), stored, format);
  }

  private List<Json.Binding> bindings(List<Dispatchable<?>> operations) {
    return operations.stream().map(operation -> directory.byInput(operation).binding()).toList();
  }
}
