package io.github.handrail.internal.json;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Date;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DatabindContext;
import tools.jackson.databind.DefaultTyping;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.SerializationConfig;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.jsontype.BasicPolymorphicTypeValidator;
import tools.jackson.databind.jsontype.TypeResolverBuilder;
import tools.jackson.databind.jsontype.TypeSerializer;
import tools.jackson.databind.jsontype.impl.DefaultTypeResolverBuilder;
import tools.jackson.databind.jsontype.impl.TypeIdResolverBase;
import tools.jackson.databind.ser.ValueSerializerModifier;
import tools.jackson.databind.ser.std.DelegatingSerializer;
import tools.jackson.databind.type.MapType;

/**
 * Stores values that are declared as {@code Object}. One of a fixed list of JDK classes is tagged,
 * and comes back as it was. No other class is ever built from a name in the database, so any other
 * value in a map is replaced by the maps and lists of its JSON.
 */
final class LooseValues extends ValueSerializerModifier {
  /** The writer's attribute that collects each replaced value, with its replacement. */
  static final Object STAND_INS = new Object();

  private static final Set<Class<?>> UNTAGGED =
      Set.of(String.class, Boolean.class, Integer.class, Double.class);
  private static final Set<Class<?>> TAGGED =
      Set.of(
          Byte.class,
          Short.class,
          Long.class,
          Float.class,
          Character.class,
          BigInteger.class,
          BigDecimal.class,
          byte[].class,
          UUID.class,
          URI.class,
          Instant.class,
          LocalDate.class,
          LocalTime.class,
          LocalDateTime.class,
          OffsetDateTime.class,
          ZonedDateTime.class,
          Duration.class,
          Date.class,
          java.sql.Date.class,
          Time.class,
          Timestamp.class,
          ArrayList.class,
          LinkedHashSet.class,
          LinkedHashMap.class);

  private final transient JsonMapper host;

  LooseValues(JsonMapper host) {
    this.host = host;
  }

  static TypeResolverBuilder<?> typing() {
    return new Typing();
  }

  private static final class Typing extends DefaultTypeResolverBuilder {
    Typing() {
      super(
          BasicPolymorphicTypeValidator.builder().build(),
          DefaultTyping.JAVA_LANG_OBJECT,
          JsonTypeInfo.As.WRAPPER_ARRAY,
          JsonTypeInfo.Id.CUSTOM,
          null);
      _customIdResolver = new Tags();
    }

    /** A JPA entity's {@code Date} holds a {@code Timestamp}. */
    @Override
    public boolean useForType(JavaType type) {
      return type.isJavaLangObject()
          || type.hasRawClass(Number.class)
          || type.hasRawClass(Date.class);
    }
  }

  private static final class Tags extends TypeIdResolverBase {
    @Override
    public String idFromValue(DatabindContext context, Object value) {
      return idFromValueAndType(context, value, value.getClass());
    }

    @Override
    public String idFromValueAndType(DatabindContext context, Object value, Class<?> suggested) {
      if (value instanceof Map) {
        return LinkedHashMap.class.getName();
      } else if (value instanceof Collection) {
        return (value instanceof Set ? LinkedHashSet.class : ArrayList.class).getName();
      }
      return value.getClass().getName();
    }

    @Override
    public JavaType typeFromId(DatabindContext context, String id) {
      return context.constructType(
          TAGGED.stream().filter(type -> type.getName().equals(id)).findAny().orElseThrow());
    }

    @Override
    public JsonTypeInfo.Id getMechanism() {
      return JsonTypeInfo.Id.CUSTOM;
    }
  }

  @Override
  public ValueSerializer<?> modifyMapSerializer(
      SerializationConfig config,
      MapType type,
      BeanDescription.Supplier bean,
      ValueSerializer<?> standard) {
    return type.getContentType().isJavaLangObject() ? new LooseMap(standard) : standard;
  }

  private final class LooseMap extends DelegatingSerializer {
    LooseMap(ValueSerializer<?> standard) {
      super(standard);
    }

    @Override
    protected ValueSerializer<Object> newDelegatingInstance(ValueSerializer<?> standard) {
      return new LooseMap(standard);
    }

    @Override
    public void serialize(Object map, JsonGenerator out, SerializationContext context) {
      super.serialize(loosen((Map<?, ?>) map, context), out, context);
    }

    @Override
    public void serializeWithType(
        Object map, JsonGenerator out, SerializationContext context, TypeSerializer tags) {
      super.serializeWithType(loosen((Map<?, ?>) map, context), out, context, tags);
    }
  }

  private Map<?, ?> loosen(Map<?, ?> map, SerializationContext context) {
    Map<Object, @Nullable Object> loose = new LinkedHashMap<>();
    map.forEach((key, value) -> loose.put(key, loosenValue(value, context)));
    return loose;
  }

  /** A map within is left for its own serializer. */
  @SuppressWarnings("unchecked") // The attribute is ours.
  private @Nullable Object loosenValue(@Nullable Object value, SerializationContext context) {
    if (value instanceof Collection<?> elements) {
      List<@Nullable Object> loose = new ArrayList<>();
      elements.forEach(element -> loose.add(loosenValue(element, context)));
      return value instanceof Set ? new LinkedHashSet<>(loose) : loose;
    } else if (value == null
        || (value instanceof Map<?, ?> map
            ? map.keySet().stream().allMatch(String.class::isInstance)
            : UNTAGGED.contains(value.getClass()) || TAGGED.contains(value.getClass()))) {
      return value;
    }
    Object json =
        host.readerFor(Object.class)
            .with(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .readValue(host.writeValueAsBytes(value));
    if (context.getAttribute(STAND_INS) instanceof Map<?, ?> standIns) {
      ((Map<Object, @Nullable Object>) standIns).put(value, json);
    }
    return json;
  }
}
