package io.github.handrail;

import static java.util.Objects.requireNonNull;

import io.github.handrail.internal.hooks.Lane;
import io.github.handrail.internal.json.Json;
import io.github.handrail.internal.json.Text;
import org.jspecify.annotations.Nullable;

/** A handler in its registry: everything about it that is worked out once. */
final class Registration<I extends @Nullable Object, O extends @Nullable Object> {
  final Services services;
  final BaseHandler<I, O> handler;
  final String name;
  final HandlerKind kind;
  final Settings settings;

  final @Nullable Lane lane;
  final Telemetry telemetry;
  private final Class<?> userClass;
  private volatile Json.@Nullable Binding binding;

  /** Joins the registry, after {@link #check} has passed. */
  Registration(Services services, BaseHandler<I, O> handler, String name, Settings settings) {
    this.services = services;
    this.handler = handler;
    this.name = name;
    this.settings = settings;
    kind = requireNonNull(settings.kind);
    userClass = HandlerTypes.userClass(handler);

    lane =
        HandlerTypes.hasHook(userClass)
            ? services.lanes.add(
                requireNonNull(settings.hookCapacity), requireNonNull(settings.hookConcurrency))
            : null;
    telemetry = new Telemetry(services.sinks, name, userClass, lane);
  }

  /** Throws if the handler could never work in this registry. */
  static void check(Services services, Class<?> userClass, String name, Settings settings) {
    if (name.isBlank()) {
      throw new MisuseException(userClass.getName() + " has no name. Override name().");
    } else if (!Text.printable(name).equals(name)) {
      throw new MisuseException(
          userClass.getName() + " has control characters in its name. Change name().");
    }
    HandlerTypes.checkSynchronous(name, HandlerTypes.argument(userClass, 1));
    if (settings.kind != HandlerKind.MUTATION && HandlerTypes.hasHook(userClass)) {
      throw new MisuseException(
          name
              + " overrides afterCommit, but only a mutation commits. Remove the override, or use"
              + " HandlerOptions.mutation().");
    } else if (settings.kind == HandlerKind.MUTATION && !services.canTransact()) {
      throw new MisuseException(
          name
              + " is a mutation, which needs a transaction. Call Registry.Builder.dataSource, or"
              + " use HandlerOptions.query() or nonTransactional().");
    } else if (settings.needsKey() && services.idempotency == null) {
      throw new MisuseException(
          name + " requires an idempotency key. Call Registry.Builder.idempotency.");
    }
  }

  Settings settingsFor(CallOptions call) {
    return requireNonNull(call, "call").settings.over(settings);
  }

  Json.Binding binding() {
    Json.Binding made = binding;
    if (made == null) {
      made = services.json().bind(userClass, BaseHandler.class);
      binding = made;
    }
    return made;
  }
}
