package io.github.handrail.internal.json;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TimeZone;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.KeyDeserializer;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.ValueDeserializerModifier;
import tools.jackson.databind.ext.jdk8.OptionalDoubleDeserializer;
import tools.jackson.databind.ext.jdk8.OptionalIntDeserializer;
import tools.jackson.databind.ext.jdk8.OptionalLongDeserializer;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.type.ArrayType;

/** Refuses the lossy readings of numbers and dates for which Jackson has no switch. */
final class LosslessScalars extends ValueDeserializerModifier {
  private static final Set<Class<?>> DATES =
      Set.of(
          Instant.class,
          OffsetDateTime.class,
          ZonedDateTime.class,
          LocalDate.class,
          LocalDateTime.class,
          LocalTime.class,
          Duration.class,
          TimeZone.class);

  /** Jackson shows its readers of optional numbers to no modifier, so they are replaced. */
  static SimpleModule module() {
    return new SimpleModule("handrail-lossless")
        .setDeserializerModifier(new LosslessScalars())
        .addDeserializer(OptionalInt.class, numbers(new OptionalIntDeserializer()))
        .addDeserializer(OptionalLong.class, numbers(new OptionalLongDeserializer()))
        .addDeserializer(OptionalDouble.class, numbers(new OptionalDoubleDeserializer()));
  }

  @SuppressWarnings("unchecked") // It returns what the standard one does.
  private static <T> ValueDeserializer<T> numbers(ValueDeserializer<T> standard) {
    return (ValueDeserializer<T>) new LosslessNumbers(standard, standard.handledType());
  }

  @Override
  public ValueDeserializer<?> modifyDeserializer(
      DeserializationConfig config, BeanDescription.Supplier bean, ValueDeserializer<?> standard) {
    if (!isBuiltIn(standard)) {
      return standard;
    } else if (LosslessNumbers.reads(bean.getBeanClass())) {
      return new LosslessNumbers(standard, bean.getBeanClass());
    }
    return DATES.contains(bean.getBeanClass()) ? new LosslessDates(standard, null) : standard;
  }

  @Override
  public KeyDeserializer modifyKeyDeserializer(
      DeserializationConfig config, JavaType type, KeyDeserializer standard) {
    if (!type.hasRawClass(Byte.class) || !isBuiltIn(standard)) {
      return standard;
    }
    return new KeyDeserializer() {
      @Override
      public Object deserializeKey(String key, DeserializationContext context) {
        try {
          return Byte.valueOf(key);
        } catch (NumberFormatException e) {
          throw StrictParser.misfit(context.getParser(), byte.class);
        }
      }
    };
  }

  /** A deserializer of the host's own knows its own forms. */
  private static boolean isBuiltIn(Object deserializer) {
    return deserializer.getClass().getName().startsWith("tools.jackson.");
  }

  @Override
  public ValueDeserializer<?> modifyArrayDeserializer(
      DeserializationConfig config,
      ArrayType type,
      BeanDescription.Supplier bean,
      ValueDeserializer<?> standard) {
    return modifyDeserializer(config, bean, standard);
  }
}
