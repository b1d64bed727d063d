package io.github.handrail.internal.json;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.Set;
import java.util.TimeZone;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.KeyDeserializer;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.ValueDeserializerModifier;
import tools.jackson.databind.deser.std.DelegatingDeserializer;
import tools.jackson.databind.type.ArrayType;

/** Refuses the lossy readings of numbers and dates for which Jackson has no switch. */
final class LosslessScalars extends ValueDeserializerModifier {
  private static final Set<Class<?>> NUMBERS =
      Set.of(
          byte.class,
          Byte.class,
          byte[].class,
          float.class,
          Float.class,
          float[].class,
          double.class,
          Double.class,
          double[].class,
          BigInteger.class,
          BigDecimal.class);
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
  private static final int MAX_SCALE = 9_999;

  @Override
  public ValueDeserializer<?> modifyDeserializer(
      DeserializationConfig config, BeanDescription.Supplier bean, ValueDeserializer<?> standard) {
    if (!isBuiltIn(standard)) {
      return standard;
    } else if (NUMBERS.contains(bean.getBeanClass())) {
      return new Numbers(standard);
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

  private static final class Numbers extends DelegatingDeserializer {
    Numbers(ValueDeserializer<?> standard) {
      super(standard);
    }

    @Override
    protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> standard) {
      return new Numbers(standard);
    }

    @Override
    public Object deserialize(JsonParser parser, DeserializationContext context) {
      // Members that stand before a type id are replayed from a buffer, by another parser.
      JsonParser strict =
          parser instanceof StrictParser ? parser : new StrictParser(parser, Integer.MAX_VALUE);
      Object value = super.deserialize(strict, context);
      if (!isFinite(value)) {
        throw StrictParser.misfit(parser, double.class);
      }
      return value;
    }

    private static boolean isFinite(@Nullable Object value) {
      if (value instanceof BigDecimal decimal) {
        // Adding 1 to 1e999999999 would fill the heap.
        return Math.abs((long) decimal.scale()) <= MAX_SCALE;

      } else if (value == null || value instanceof BigInteger) {
        return value != null; // Jackson takes the string "null" for a null.
      }
      boolean finite = !(value instanceof Number number) || Double.isFinite(number.doubleValue());
      if (value instanceof double[] numbers) {
        for (double number : numbers) {
          finite &= Double.isFinite(number);
        }
      } else if (value instanceof float[] numbers) {
        for (float number : numbers) {
          finite &= Float.isFinite(number);
        }
      }
      return finite;
    }
  }
}
