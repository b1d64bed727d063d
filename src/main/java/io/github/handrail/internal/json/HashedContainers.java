package io.github.handrail.internal.json;

import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.TokenStreamContext;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.ValueDeserializerModifier;
import tools.jackson.databind.deser.std.ContainerDeserializerBase;
import tools.jackson.databind.deser.std.DelegatingDeserializer;
import tools.jackson.databind.exc.MismatchedInputException;
import tools.jackson.databind.type.CollectionType;
import tools.jackson.databind.type.MapType;

/**
 * Watches the sets and maps of an input. Colliding hashes make them slow to fill, and two names
 * such as {@code "1"} and {@code "01"} can become one key.
 */
final class HashedContainers extends ValueDeserializerModifier {
  /** The reader's attribute that says when to stop. */
  static final Object STOP = new Object();

  @Override
  public ValueDeserializer<?> modifyCollectionDeserializer(
      DeserializationConfig config,
      CollectionType type,
      BeanDescription.Supplier bean,
      ValueDeserializer<?> standard) {
    return type.isTypeOrSubTypeOf(Set.class) ? new Watched(standard) : standard;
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
        : new Watched(standard);
  }

  private static final class Watched extends DelegatingDeserializer {
    Watched(ValueDeserializer<?> standard) {
      super(standard);
    }

    @Override
    protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> standard) {
      return new Watched(standard);
    }

    @Override
    public Object deserialize(JsonParser given, DeserializationContext context) {
      // Members that stand before a type id are replayed from a buffer, by another parser.
      JsonParser parser =
          !(given instanceof StrictParser)
                  && context.getAttribute(STOP) instanceof BooleanSupplier stop
              ? new StrictParser(given, Integer.MAX_VALUE, stop)
              : given;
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
