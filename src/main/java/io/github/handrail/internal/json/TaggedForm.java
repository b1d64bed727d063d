package io.github.handrail.internal.json;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.JsonFormat;
import io.github.handrail.internal.value.Content;
import io.github.handrail.internal.value.Protobuf;
import java.lang.reflect.Modifier;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.Arrays;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.SerializationConfig;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.deser.std.StdScalarDeserializer;
import tools.jackson.databind.introspect.AnnotationIntrospectorPair;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleDeserializers;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.module.SimpleSerializers;
import tools.jackson.databind.ser.std.StdScalarSerializer;

/**
 * The stored form of an output that plain JSON would change. Objects are written by their fields,
 * and a value whose declared type does not give its class is tagged with a name.
 */
final class TaggedForm {
  private TaggedForm() {}

  /**
   * Derives the form's mapper from the plain one.
   *
   * @param host writes the objects in a loose map as the application would
   */
  static JsonMapper mapper(JsonMapper plain, JsonMapper host) {
    SimpleModule module = new SimpleModule("handrail-tagged");
    module.setSerializers(new Writers());
    module.setDeserializers(new Readers());
    module.setSerializerModifier(new LooseValues(host));
    JsonMapper.Builder builder = plain.rebuild();
    return builder
        .addModule(module)
        .annotationIntrospector(
            new AnnotationIntrospectorPair(builder.annotationIntrospector(), new ValueClasses()))
        .setDefaultTyping(LooseValues.typing())
        .enable(MapperFeature.ALLOW_FINAL_FIELDS_AS_MUTATORS)
        .changeDefaultVisibility(
            any -> any.with(Visibility.NONE).withFieldVisibility(Visibility.ANY))
        .build();
  }

  private static final class Writers extends SimpleSerializers {
    @Override
    public @Nullable ValueSerializer<?> findSerializer(
        SerializationConfig config,
        JavaType type,
        BeanDescription.Supplier bean,
        JsonFormat.Value format) {
      Class<?> raw = type.getRawClass();
      if (raw == Timestamp.class) {
        return new StdScalarSerializer<>(Timestamp.class) {
          @Override
          public void serialize(Timestamp value, JsonGenerator out, SerializationContext context) {
            out.writeString(value.toInstant().toString());
          }
        };
      }
      return Protobuf.isValue(raw) ? new MessageWriter() : null;
    }
  }

  /** The bytes of one message would parse as another, so its name goes with them. */
  private static final class MessageWriter extends StdScalarSerializer<Object> {
    MessageWriter() {
      super(Object.class);
    }

    @Override
    public void serialize(Object message, JsonGenerator out, SerializationContext context) {
      out.writeStartObject();
      out.writeName(Content.withoutPackage(Protobuf.name(message.getClass())));
      if (context.getAttribute(Fit.ANY) == null) {
        out.writeBinary(Protobuf.bytes(message));
      } else {
        out.writeString(Fit.ANY); // Protobuf has its own rules for a changed message.
      }
      out.writeEndObject();
    }
  }

  private static final class Readers extends SimpleDeserializers {
    @Override
    public @Nullable ValueDeserializer<?> findBeanDeserializer(
        JavaType type, DeserializationConfig config, BeanDescription.Supplier bean) {
      Class<?> raw = type.getRawClass();
      if (raw == Timestamp.class) {
        return reader(raw, in -> Timestamp.from(Instant.parse(in.getString())));
      } else if (!Protobuf.isValue(raw) || !canParse(raw)) {
        return null;
      }
      String name = Content.withoutPackage(Protobuf.name(raw));
      return reader(
          raw,
          in ->
              Protobuf.parse(
                  raw, in.objectReadContext().<JsonNode>readTree(in).required(name).binaryValue()));
    }

    private static boolean canParse(Class<?> type) {
      return Arrays.stream(type.getMethods())
          .anyMatch(m -> Modifier.isStatic(m.getModifiers()) && m.getReturnType() == type);
    }

    private static ValueDeserializer<?> reader(Class<?> type, Function<JsonParser, Object> read) {
      return new StdScalarDeserializer<>(type) {
        @Override
        public Object deserialize(JsonParser parser, DeserializationContext context) {
          return read.apply(parser);
        }
      };
    }
  }
}
