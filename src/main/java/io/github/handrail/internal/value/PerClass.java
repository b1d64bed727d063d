package io.github.handrail.internal.value;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Remembers one value for each class, and keeps no class loader alive.
 *
 * <p>A {@link ClassValue} lives as long as the class that it describes. On {@code String}, it would
 * hold Handrail's loader for ever, so classes that outlive Handrail go in a map instead.
 */
final class PerClass<T> {
  private final Function<Class<?>, T> compute;
  private final Map<Class<?>, T> longerLived = new ConcurrentHashMap<>();
  private final ClassValue<T> others =
      new ClassValue<>() {
        @Override
        protected T computeValue(Class<?> type) {
          return compute.apply(type);
        }
      };

  PerClass(Function<Class<?>, T> compute) {
    this.compute = compute;
  }

  T get(Class<?> type) {
    if (!isAboveHandrail(type.getClassLoader())) {
      return others.get(type);
    }
    T known = longerLived.get(type);
    return known != null ? known : longerLived.computeIfAbsent(type, compute);
  }

  private static boolean isAboveHandrail(@Nullable ClassLoader loader) {
    ClassLoader above = PerClass.class.getClassLoader();
    while (loader != null && above != null) {
      above = above.getParent();
      if (loader.equals(above)) {
        return true;
      }
    }
    return loader == null;
  }
}
