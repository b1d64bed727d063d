package io.github.handrail.internal.json;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.sql.Timestamp;
import java.util.Calendar;
import java.util.Date;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.core.json.JsonReadFeature;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.cfg.CoercionAction;
import tools.jackson.databind.cfg.CoercionInputShape;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.cfg.EnumFeature;
import tools.jackson.databind.cfg.JsonNodeFeature;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.type.LogicalType;

/** Derives our two mappers from the host's. Its modules and naming stay; its leniency goes. */
final class Mappers {
  private Mappers() {}

  /** For what callers send. */
  static JsonMapper strict(@Nullable JsonMapper host) {
    JsonMapper.Builder builder =
        lossless(host)
            .addModule(LosslessScalars.module())
            .addModule(
                new SimpleModule("handrail-hashed").setDeserializerModifier(new HashedContainers()))
            .clearProblemHandlers()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .disable(JsonReadFeature.values())
            .enable(
                DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES,
                DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES,
                DeserializationFeature.FAIL_ON_INVALID_SUBTYPE,
                DeserializationFeature.WRAP_EXCEPTIONS)
            .disable(
                DeserializationFeature.ACCEPT_FLOAT_AS_INT,
                DeserializationFeature.ACCEPT_EMPTY_ARRAY_AS_NULL_OBJECT)
            .enable(EnumFeature.FAIL_ON_NUMBERS_FOR_ENUMS)
            .disable(EnumFeature.READ_UNKNOWN_ENUM_VALUES_AS_NULL)
            .disable(MapperFeature.ALLOW_COERCION_OF_SCALARS)
            .withCoercionConfigDefaults(
                any -> any.setCoercion(CoercionInputShape.EmptyString, CoercionAction.Fail))
            .withCoercionConfig(
                LogicalType.Textual,
                text ->
                    text.setCoercion(CoercionInputShape.Integer, CoercionAction.Fail)
                        .setCoercion(CoercionInputShape.Float, CoercionAction.Fail)
                        .setCoercion(CoercionInputShape.Boolean, CoercionAction.Fail));
    // These would take 31 February for a day in March.
    for (Class<?> legacy :
        List.of(Date.class, Calendar.class, java.sql.Date.class, Timestamp.class)) {
      builder.withConfigOverride(
          legacy, date -> date.setFormat(date.getFormatOrEmpty().withLenient(false)));
    }
    return builder.build();
  }

  /** For the plain form of stored outputs. It is lenient, and {@link Fit} checks what it read. */
  static JsonMapper forStorage(@Nullable JsonMapper host) {
    return lossless(host)
        .addModule(
            new SimpleModule("handrail-singletons").setDeserializerModifier(new Singletons()))
        .changeDefaultPropertyInclusion(
            any ->
                JsonInclude.Value.construct(JsonInclude.Include.ALWAYS, JsonInclude.Include.ALWAYS))
        .disable(
            DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES,
            DeserializationFeature.FAIL_ON_IGNORED_PROPERTIES,
            DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES,
            DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES,
            DeserializationFeature.UNWRAP_ROOT_VALUE)
        .disable(
            SerializationFeature.INDENT_OUTPUT,
            SerializationFeature.WRAP_ROOT_VALUE,
            SerializationFeature.FAIL_ON_EMPTY_BEANS)
        // A JSON null would come back as a NullNode.
        .withConfigOverride(
            JsonNode.class,
            node ->
                node.setIncludeAsProperty(
                    JsonInclude.Value.construct(JsonInclude.Include.NON_NULL, null)))
        .disable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN)
        .enable(DateTimeFeature.WRITE_DATES_WITH_ZONE_ID)
        .disable(
            DateTimeFeature.WRITE_DATES_AS_TIMESTAMPS,
            DateTimeFeature.WRITE_DURATIONS_AS_TIMESTAMPS,
            DateTimeFeature.WRITE_DATES_WITH_CONTEXT_TIME_ZONE,
            DateTimeFeature.TRUNCATE_TO_MSECS_ON_WRITE)
        .build();
  }

  private static JsonMapper.Builder lossless(@Nullable JsonMapper host) {
    return (host == null ? JsonMapper.builder() : host.rebuild())
        // Json looks for the end itself, to say where it should have been.
        .disable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
        .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
        .disable(
            DateTimeFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE,
            DateTimeFeature.NORMALIZE_DESERIALIZED_ZONE_ID,
            DateTimeFeature.TRUNCATE_TO_MSECS_ON_READ);
  }
}
