package io.github.handrail.spring;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.introspect.ClassIntrospector;
import tools.jackson.databind.json.JsonMapper;

/** The names under which the application's mapper reads a class's properties. */
final class JsonNames {
  private static final String JACKSON_2 = "com.fasterxml.jackson.databind.ObjectMapper";

  private final Supplier<Function<Class<?>, Map<String, String>>> introspector;
  private final Map<Class<?>, Map<String, String>> known = new ConcurrentHashMap<>();

  JsonNames(BeanFactory beans) {
    introspector = SingletonSupplier.of(() -> introspectorOf(beans));
  }

  String of(Class<?> owner, String property) {
    return known.computeIfAbsent(owner, introspector.get()).getOrDefault(property, property);
  }

  /** Boot 4 has a Jackson 3 mapper, and Boot 3 a Jackson 2 one. */
  private static Function<Class<?>, Map<String, String>> introspectorOf(BeanFactory beans) {
    JsonMapper own = beans.getBeanProvider(JsonMapper.class).getIfUnique();
    Function<Class<?>, Map<String, String>> older =
        own == null && ClassUtils.isPresent(JACKSON_2, JsonNames.class.getClassLoader())
            ? Jackson2.introspectorOf(beans)
            : null;
    return older != null ? older : type -> namesIn(own != null ? own : JsonMapper.shared(), type);
  }

  private static Map<String, String> namesIn(JsonMapper mapper, Class<?> owner) {
    JavaType type = mapper.constructType(owner);
    ClassIntrospector introspector = mapper.deserializationConfig().classIntrospectorInstance();
    Map<String, String> names = new HashMap<>();
    introspector
        .introspectForDeserialization(type, introspector.introspectClassAnnotations(type))
        .findProperties()
        .forEach(property -> names.put(property.getInternalName(), property.getName()));
    return names;
  }

  /** Apart, so that the rest loads in an application that has no Jackson 2. */
  private static final class Jackson2 {
    static @Nullable Function<Class<?>, Map<String, String>> introspectorOf(BeanFactory beans) {
      ObjectMapper mapper = beans.getBeanProvider(ObjectMapper.class).getIfUnique();
      if (mapper == null) {
        return null;
      }
      return owner -> {
        Map<String, String> names = new HashMap<>();
        mapper
            .getDeserializationConfig()
            .introspect(mapper.constructType(owner))
            .findProperties()
            .forEach(property -> names.put(property.getInternalName(), property.getName()));
        return names;
      };
    }
  }
}
