package io.github.handrail;

import static java.util.Objects.requireNonNull;

import io.github.handrail.internal.value.HandlerTypes;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A registry's handlers, by name and by input type. Reading takes no lock. */
final class Directory {
  private final Map<String, Registration<?, ?>> byName = new ConcurrentHashMap<>();
  private final Map<Class<?>, Registration<?, ?>> byInputType = new ConcurrentHashMap<>();
  // Also holds the subtypes seen so far. Replaced when a handler is added, which may suit better.
  private volatile Map<Class<?>, Registration<?, ?>> resolved = new ConcurrentHashMap<>();

  static {
    Failures.initialize();
  }

  synchronized <I extends @Nullable Object, O extends @Nullable Object> void add(
      Services services, BaseHandler<I, O> handler, String name, Settings settings) {
    Class<?> userClass = HandlerTypes.userClass(handler);
    Class<?> inputType = HandlerTypes.argument(userClass, BaseHandler.class, 0);
    boolean dispatchable =
        Dispatchable.class.isAssignableFrom(inputType) && inputType != Dispatchable.class;
    if (handler.registration != null) {
      throw new MisuseException(
          name
              + " is already registered. Register it once, or create a new one for each registry.");
    } else if (byName.containsKey(name) || name.equals(Batch.NAME)) {
      throw new MisuseException(
          "A handler named "
              + name
              + " is already registered. Override name() in "
              + userClass.getName()
              + ".");
    } else if (dispatchable && byInputType.containsKey(inputType)) {
      throw new MisuseException(
          name
              + " and "
              + byInputType.get(inputType).name
              + " both take the Dispatchable "
              + inputType.getName()
              + ". Give each an input type of its own.");
    }

    if (dispatchable) {
      checkOutput(name, userClass, inputType);
    }

    var registration =
        new Registration<>(services, handler, name, settings, services.interceptors, null);
    handler.registration = registration;
    byName.put(name, registration);
    if (dispatchable) {
      byInputType.put(inputType, registration);
      resolved = new ConcurrentHashMap<>();
    }
  }

  /** Or else the caller of {@code dispatch} would get a ClassCastException after the commit. */
  private static void checkOutput(String name, Class<?> userClass, Class<?> inputType) {
    Class<?> promised = HandlerTypes.argument(inputType, Dispatchable.class, 0);
    Class<?> output = HandlerTypes.argument(userClass, BaseHandler.class, 1);
    // A generic handler's class shows only the bound of its output.
    boolean mayFit = userClass.getTypeParameters().length > 0 && output.isAssignableFrom(promised);
    if (!promised.isAssignableFrom(output) && !mayFit) {
      throw new MisuseException(
          "%s returns %s, but its input %s is a Dispatchable<%s>. Make the two types agree."
              .formatted(name, output.getName(), inputType.getName(), promised.getName()));
    }
  }

  List<Operation> operations() {
    return all().stream()
        .map(Directory::describe)
        .sorted(Comparator.comparing(Operation::name))
        .toList();
  }

  private static Operation describe(Registration<?, ?> registration) {
    Class<?> userClass = HandlerTypes.userClass(registration.handler);
    Settings settings = registration.settings;
    return new Operation(
        registration.name,
        registration.kind,
        Optional.ofNullable(settings.scopes),
        HandlerTypes.argument(userClass, BaseHandler.class, 0),
        HandlerTypes.argument(userClass, BaseHandler.class, 1),
        Settings.isOn(settings.jsonDispatch),
        settings.needsKey());
  }

  Collection<Registration<?, ?>> all() {
    return byName.values();
  }

  @Nullable Registration<Object, Object> byName(String name) {
    Registration<?, ?> found = byName.get(name);
    return found == null ? null : untyped(found);
  }

  Registration<Object, Object> byInput(Object input) {
    Map<Class<?>, Registration<?, ?>> cache = resolved;
    Registration<?, ?> found = cache.get(input.getClass());
    return untyped(found != null ? found : cache.computeIfAbsent(input.getClass(), this::closest));
  }

  /** Finds the handler of the type itself, or of its most specific supertype. */
  private Registration<?, ?> closest(Class<?> type) {
    List<Class<?>> supertypes =
        byInputType.keySet().stream().filter(taken -> taken.isAssignableFrom(type)).toList();
    for (Class<?> candidate : supertypes) {
      if (supertypes.stream().allMatch(other -> other.isAssignableFrom(candidate))) {
        return requireNonNull(byInputType.get(candidate));
      }
    }
    throw new MisuseException(
        (supertypes.isEmpty() ? "No handler takes " : "Several handlers could take ")
            + type.getName()
            + ". Register one whose input is that type.");
  }

  @SuppressWarnings("unchecked") // Callers pass only inputs of the handler's type.
  private static Registration<Object, Object> untyped(Registration<?, ?> registration) {
    return (Registration<Object, Object>) registration;
  }
}
