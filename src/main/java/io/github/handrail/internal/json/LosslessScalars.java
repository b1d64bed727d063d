package io.github.handrail.internal.json;

import com.fasterxml.jackson.annotation.JsonFormat;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.BeanProperty;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.cfg.DateTimeFeature;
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
          double[].class);
  private static final Set<Class<?>> DATES =
      Set.of(
          Instant.class,
          OffsetDateTime.class,
          ZonedDateTime.class,
          LocalDate.class,
          LocalDateTime.class);

  @Override
  public ValueDeserializer<?> modifyDeserializer(
      DeserializationConfig config, BeanDescription.Supplier bean, ValueDeserializer<?> standard) {
    if (NUMBERS.contains(bean.getBeanClass())) {
      return new Numbers(standard);
    }
    // A deserializer of the host's own knows its own forms.
    boolean builtIn = standard.getClass().getName().startsWith("tools.jackson.");
    return builtIn && DATES.contains(bean.getBeanClass()) ? new Dates(standard) : standard;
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

    private static boolean isFinite(Object value) {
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

  /** Jackson's own strict mode is no use here: it breaks every pattern with {@code yyyy}. */
  private static final class Dates extends DelegatingDeserializer {
    private static final Pattern NUMBER = Pattern.compile("-?[0-9.]++([eE].*)?");

    Dates(ValueDeserializer<?> standard) {
      super(standard);
    }

    @Override
    protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> standard) {
      return new Dates(standard);
    }

    @Override
    public ValueDeserializer<?> createContextual(
        DeserializationContext context, @Nullable BeanProperty property) {
      JsonFormat.Value format = findFormatOverrides(context, property, handledType());
      return format.hasPattern() || format.getShape().isNumeric()
          ? context.handleSecondaryContextualization(
              _delegatee, property, context.constructType(handledType()))
          : super.createContextual(context, property);
    }

    @Override
    public Object deserialize(JsonParser parser, DeserializationContext context) {
      String text = parser.getValueAsString("").strip();
      if (dropsPart(text) || guessesUnit(text, context)) {
        throw StrictParser.misfit(parser, handledType());
      }
      return super.deserialize(parser, context);
    }

    private boolean dropsPart(String text) {
      return handledType() == LocalDate.class
          ? text.indexOf('T') >= 0
          : handledType() == LocalDateTime.class && text.endsWith("Z");
    }

    /** A number may be seconds or milliseconds, unless the host's mapper has chosen. */
    private static boolean guessesUnit(String text, DeserializationContext context) {
      return NUMBER.matcher(text).matches()
          && !context.isEnabled(DateTimeFeature.WRITE_DATES_AS_TIMESTAMPS)
          && context.isEnabled(DateTimeFeature.READ_DATE_TIMESTAMPS_AS_NANOSECONDS);
    }
  }
}
