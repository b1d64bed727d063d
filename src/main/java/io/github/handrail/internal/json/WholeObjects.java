package io.github.handrail.internal.json;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.TokenStreamContext;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.BeanDeserializerBuilder;
import tools.jackson.databind.deser.SettableBeanProperty;
import tools.jackson.databind.deser.ValueDeserializerModifier;
import tools.jackson.databind.deser.bean.BeanDeserializerBase;
import tools.jackson.databind.deser.std.ContainerDeserializerBase;
import tools.jackson.databind.deser.std.DelegatingDeserializer;
import tools.jackson.databind.exc.MismatchedInputException;
import tools.jackson.databind.type.MapType;
import tools.jackson.databind.util.NameTransformer;

/**
 * Refuses an object that leaves out a primitive, which Jackson does only for constructor
 * parameters, and a map in which two names stand for one key.
 */
final class WholeObjects extends ValueDeserializerModifier {
  @Override
  public BeanDeserializerBuilder updateBuilder(
      DeserializationConfig config,
      BeanDescription.Supplier bean,
      BeanDeserializerBuilder builder) {
    List<SettableBeanProperty> properties = new ArrayList<>();
    builder.getProperties().forEachRemaining(properties::add);
    for (SettableBeanProperty property : properties) {
      if (property.getType().isPrimitive()
          && !property.isCreatorProperty()
          && property.getInjectableValueId() == null) {
        builder.addOrReplaceProperty(new Primitive(property), true);
      }
    }
    return builder;
  }

  @Override
  public ValueDeserializer<?> modifyDeserializer(
      DeserializationConfig config, BeanDescription.Supplier bean, ValueDeserializer<?> standard) {
    Map<String, Class<?>> primitives = new LinkedHashMap<>();
    if (standard instanceof BeanDeserializerBase reader) {
      reader
          .properties()
          .forEachRemaining(
              property -> {
                if (property instanceof Primitive primitive) {
                  primitives.put(primitive.getName(), primitive.getType().getRawClass());
                }
              });
    }
    return primitives.isEmpty() ? standard : new Bean(standard, primitives);
  }

  @Override
  public ValueDeserializer<?> modifyMapDeserializer(
      DeserializationConfig config,
      MapType type,
      BeanDescription.Supplier bean,
      ValueDeserializer<?> standard) {
    boolean byName = type.getKeyType().isTypeOrSuperTypeOf(String.class);
    return byName || !(standard instanceof ContainerDeserializerBase)
        ? standard
        : new Keys(standard);
  }

  /** Lists the primitives as missing, for each to strike itself off. */
  private static final class Bean extends DelegatingDeserializer {
    private final Map<String, Class<?>> primitives;

    Bean(ValueDeserializer<?> standard, Map<String, Class<?>> primitives) {
      super(standard);
      this.primitives = primitives;
    }

    @Override
    protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> standard) {
      return new Bean(standard, primitives);
    }

    // Left bare: Jackson tells unwrapped members from unknown ones only by its own deserializer.
    @Override
    @SuppressWarnings("unchecked")
    public ValueDeserializer<Object> unwrappingDeserializer(
        DeserializationContext context, NameTransformer names) {
      return (ValueDeserializer<Object>) _delegatee.unwrappingDeserializer(context, names);
    }

    @Override
    public Object deserialize(JsonParser parser, DeserializationContext context) {
      // From anything but members, it is made by a creator or found by its id.
      boolean byMembers =
          !parser.currentToken().isScalarValue()
              && !parser.isExpectedStartArrayToken()
              && !(_delegatee instanceof BeanDeserializerBase reader
                  && reader.getValueInstantiator().canCreateUsingDelegate());
      Map<String, Class<?>> missing = new LinkedHashMap<>(byMembers ? primitives : Map.of());
      Object outer = context.getAttribute(Bean.class);
      context.setAttribute(Bean.class, missing);
      Object value;
      try {
        value = super.deserialize(parser, context);
      } finally {
        context.setAttribute(Bean.class, outer);
      }
      if (missing.isEmpty()) {
        return value;
      }
      var first = missing.entrySet().iterator().next();
      throw MismatchedInputException.from(parser, first.getValue(), "Missing")
          .prependPath(handledType(), first.getKey());
    }
  }

  private static final class Primitive extends SettableBeanProperty.Delegating {

    Primitive(SettableBeanProperty property) {
      super(property);
    }

    @Override
    protected SettableBeanProperty withDelegate(SettableBeanProperty property) {
      return new Primitive(property);
    }

    @Override
    public void deserializeAndSet(JsonParser parser, DeserializationContext context, Object bean) {
      strikeOff(context).deserializeAndSet(parser, context, bean);
    }

    @Override
    public Object deserializeSetAndReturn(
        JsonParser parser, DeserializationContext context, Object bean) {
      return strikeOff(context).deserializeSetAndReturn(parser, context, bean);
    }

    @Override
    public void set(DeserializationContext context, Object bean, Object value) {
      strikeOff(context).set(context, bean, value);
    }

    @Override
    public Object setAndReturn(DeserializationContext context, Object bean, Object value) {
      return strikeOff(context).setAndReturn(context, bean, value);
    }

    private SettableBeanProperty strikeOff(DeserializationContext context) {
      if (context.getAttribute(Bean.class) instanceof Map<?, ?> missing) {
        missing.remove(getName());
      }
      return delegate;
    }
  }

  /** Notices that {@code "1"} and {@code "01"} have become one entry. */
  private static final class Keys extends DelegatingDeserializer {
    Keys(ValueDeserializer<?> standard) {
      super(standard);
    }

    @Override
    protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> standard) {
      return new Keys(standard);
    }

    @Override
    public Object deserialize(JsonParser parser, DeserializationContext context) {
      TokenStreamContext members = parser.streamReadContext();
      boolean atStart = parser.hasToken(JsonToken.START_OBJECT);
      Object value = super.deserialize(parser, context);
      if (atStart && value instanceof Map<?, ?> map && map.size() < members.getEntryCount()) {
        throw new Collision(parser);
      }
      return value;
    }
  }

  /** Two members of a map have the same key. */
  static final class Collision extends MismatchedInputException {
    private Collision(JsonParser parser) {
      super(parser, "Duplicate key");
    }
  }
}
