package io.github.handrail.internal.value;

import java.lang.reflect.GenericArrayType;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What a handler's class shows, through generic base classes and class proxies. */
public final class HandlerTypes {
  private HandlerTypes() {}

  /** Returns the class that the user wrote. A proxy overrides everything, so it says nothing. */
  public static Class<?> userClass(Object handler) {
    Class<?> type = handler.getClass();
    while (Frameworks.isProxy(type)) {
      type = type.getSuperclass();
    }
    return type;
  }

  public static boolean overrides(
      Class<?> userClass, Class<?> base, String name, Class<?>... parameters) {
    for (Class<?> type = userClass; type != base; type = type.getSuperclass()) {
      for (Method method : type.getDeclaredMethods()) {
        if (method.getName().equals(name)
            && Arrays.equals(method.getParameterTypes(), parameters)) {
          return true;
        }
      }
    }
    return false;
  }

  /** Returns the erasure of a type argument that the class gives to a base class or interface. */
  public static Class<?> argument(Class<?> userClass, Class<?> base, int index) {
    Map<Type, Type> bound = new HashMap<>();
    bind(userClass, base, bound);
    return erase(base.getTypeParameters()[index], bound);
  }

  private static void bind(Class<?> type, Class<?> base, Map<Type, Type> bound) {
    List<Type> parents = new ArrayList<>(List.of(type.getGenericInterfaces()));
    if (type.getSuperclass() != null) {
      parents.add(type.getGenericSuperclass());
    }
    for (Type parent : parents) {
      Class<?> raw = erase(parent, bound);
      if (base.isAssignableFrom(raw)) {
        if (parent instanceof ParameterizedType given) {
          Type[] variables = raw.getTypeParameters();
          for (int i = 0; i < variables.length; i++) {
            bound.put(variables[i], erase(given.getActualTypeArguments()[i], bound));
          }
        }
        bind(raw, base, bound);
      }
    }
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
}
