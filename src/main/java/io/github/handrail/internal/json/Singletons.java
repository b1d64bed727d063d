package io.github.handrail.internal.json;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.ValueDeserializerModifier;
import tools.jackson.databind.deser.std.DelegatingDeserializer;

/** Replays a Kotlin {@code object} as itself. A second instance would not be equal to it. */
final class Singletons extends ValueDeserializerModifier {
  @Override
  public ValueDeserializer<?> modifyDeserializer(
      DeserializationConfig config, BeanDescription.Supplier bean, ValueDeserializer<?> standard) {
    Class<?> type = bean.getBeanClass();
    if (Arrays.stream(type.getAnnotations())
            .noneMatch(mark -> mark.annotationType().getName().equals("kotlin.Metadata"))
        || !Arrays.stream(type.getDeclaredFields())
            .allMatch(field -> Modifier.isStatic(field.getModifiers()))) {
      return standard;
    }
    try {
      Field instance = type.getField("INSTANCE");
      return instance.getType() == type && instance.trySetAccessible()
          ? new Itself(standard, instance.get(null))
          : standard;
    } catch (ReflectiveOperationException notASingleton) {
      return standard;
    }
  }

  private static final class Itself extends DelegatingDeserializer {
    private final Object instance;

    Itself(ValueDeserializer<?> standard, Object instance) {
      super(standard);
      this.instance = instance;
    }

    @Override
    protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> standard) {
      return new Itself(standard, instance);
    }

    @Override
    public Object deserialize(JsonParser parser, DeserializationContext context) {
      super.deserialize(parser, context);
      return instance;
    }
  }
}
