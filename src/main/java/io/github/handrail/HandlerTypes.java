package io.github.handrail;

import java.lang.reflect.GenericArrayType;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.Future;

/** What a handler's class shows, through generic base classes and class proxies. */
final class HandlerTypes {
  private static final Set<String> ASYNCHRONOUS =
      Set.of(
          Future.class.getName(),
          CompletionStage.class.getName(),
          Flow.Publisher.class.getName(),
          "org.reactivestreams.Publisher",
          "io.reactivex.rxjava3.core.SingleSource",
          "io.reactivex.rxjava3.core.MaybeSource",
          "io.reactivex.rxjava3.core.CompletableSource",
          "io.reactivex.rxjava3.core.ObservableSource",
          "io.smallrye.mutiny.Uni");

  private static final ClassValue<Boolean> IS_ASYNCHRONOUS =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          boolean found = ASYNCHRONOUS.contains(type.getName());
          for (Class<?> implemented : type.getInterfaces()) {
            found |= get(implemented);
          }
          return found || (type.getSuperclass() != null && get(type.getSuperclass()));
        }
      };

  private HandlerTypes() {}

  /** Returns the class that the user wrote. A proxy overrides everything, so it says nothing. */
  static Class<?> userClass(BaseHandler<?, ?> handler) {
    Class<?> type = handler.getClass();
    while (isProxy(type)) {
      type = type.getSuperclass();
    }
    return type;
  }

  private static boolean isProxy(Class<?> type) {
    String name = type.getName();
    return type.isSynthetic()
        || name.contains("CGLIB$$")
        || name.contains("$$Enhancer")
        || name.contains("_$$_")
        || name.contains("$ByteBuddy$")
        || name.contains("$MockitoMock$");
  }

  static boolean hasHook(Class<?> userClass) {
    Class<?>[] parameters = {Receipt.class, HandlerContext.class};
    for (Class<?> type = userClass; type != BaseHandler.class; type = type.getSuperclass()) {
      for (Method method : type.getDeclaredMethods()) {
        if (method.getName().equals("afterCommit")
            && Arrays.equals(method.getParameterTypes(), parameters)) {
          return true;
        }
      }
    }
    return false;
  }

  /** Returns the erasure of {@link BaseHandler}'s input (0) or output (1) type. */
  static Class<?> argument(Class<?> userClass, int index) {
    Map<Type, Type> bound = new HashMap<>();
    for (Class<?> type = userClass; type != BaseHandler.class; type = type.getSuperclass()) {
      if (type.getGenericSuperclass() instanceof ParameterizedType parent) {
        Type[] variables = type.getSuperclass().getTypeParameters();
        for (int i = 0; i < variables.length; i++) {
          bound.put(variables[i], erase(parent.getActualTypeArguments()[i], bound));
        }
      }
    }
    return erase(BaseHandler.class.getTypeParameters()[index], bound);
  }

  private static Class<?> erase(Type type, Map<Type, Type> bound) {
    if (type instanceof ParameterizedType parameterized) {
      return (Class<?>) parameterized.getRawType();
    } else if (type instanceof TypeVariable<?> variable) {
      return erase(bound.getOrDefault(variable, variable.getBounds()[0]), bound);
    } else if (type instanceof GenericArrayType array) {
      return erase(array.getGenericComponentType(), bound).arrayType();
    }
    return (Class<?>) type;
  }

  /** Refuses an output whose work could still be running after the commit. */
  static void checkSynchronous(String handler, Class<?> output) {
    if (IS_ASYNCHRONOUS.get(output)) {
      throw new MisuseException(
          handler
              + " has a future or publisher as its output, which could finish after the call."
              + " Return the value itself, and move background work to afterCommit.");
    }
  }
}
