package io.github.handrail.internal.json;

import com.fasterxml.jackson.annotation.JsonFormat;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.Set;
import java.util.TimeZone;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.BeanProperty;
import tools.jackson.databind.DatabindException;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.deser.std.DelegatingDeserializer;
import tools.jackson.databind.util.TokenBuffer;

/**
 * Refuses the dates that Jackson would change. Its own strict mode is no use here: it breaks every
 * pattern with {@code yyyy}.
 */
final class LosslessDates extends DelegatingDeserializer {
  private static final Pattern NUMBER = Pattern.compile("-?[0-9.]++([eE].*)?");

  private static final Pattern DATE_THEN_TIME = Pattern.compile("[0-9]T[0-9]");
  private static final Pattern SPACE_FOR_T = Pattern.compile("[0-9]{4}-[0-9]{2}-[0-9]{2} [0-9].*");
  private static final Set<Class<?>> LOCAL =
      Set.of(LocalDate.class, LocalTime.class, LocalDateTime.class);

  private final @Nullable DateTimeFormatter declared;

  LosslessDates(ValueDeserializer<?> standard, @Nullable DateTimeFormatter declared) {
    super(standard);
    this.declared = declared;
  }

  @Override
  protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> standard) {
    return new LosslessDates(standard, declared);
  }

  @Override
  public ValueDeserializer<?> createContextual(
      DeserializationContext context, @Nullable BeanProperty property) {
    JsonFormat.Value format = findFormatOverrides(context, property, handledType());
    ValueDeserializer<?> standard =
        context.handleSecondaryContextualization(
            _delegatee, property, context.constructType(handledType()));
    // The pattern of a duration is its unit.
    if (format.getShape().isNumeric()
        || format.isLenient()
        || (format.hasPattern() && handledType() == Duration.class)) {
      return standard;
    }
    return new LosslessDates(standard, format.hasPattern() ? strictly(format, context) : null);
  }

  /** The pattern, but such that it does not take 31 February for the 28th. */
  private static DateTimeFormatter strictly(
      JsonFormat.Value format, DeserializationContext context) {
    return new DateTimeFormatterBuilder()
        .parseCaseInsensitive()
        .appendPattern(format.getPattern())
        .parseDefaulting(ChronoField.ERA, 1)
        .toFormatter(format.hasLocale() ? format.getLocale() : context.getLocale())
        .withResolverStyle(ResolverStyle.STRICT);
  }

  @Override
  public Object deserialize(JsonParser parser, DeserializationContext context) {
    String text = parser.getValueAsString("").strip();
    boolean lossy =
        declared == null
            ? dropsPart(text) || guessesUnit(parser, text, context)
            : !exists(text, declared);
    Object value = lossy ? null : read(parser, text, context);
    // An empty array is read as null, and an unknown time zone as GMT.
    if (value == null
        || (value instanceof TimeZone zone && zone.getID().equals("GMT") && !text.equals("GMT"))) {
      throw StrictParser.misfit(parser, handledType());
    }
    return value;
  }

  /** RFC 3339 allows a space for the T, and Python and SQL print one. */
  private @Nullable Object read(JsonParser parser, String text, DeserializationContext context) {
    try {
      return super.deserialize(parser, context);
    } catch (DatabindException e) {
      if (declared != null || !SPACE_FOR_T.matcher(text).matches()) {
        throw e;
      }
      String iso = text.substring(0, 10) + 'T' + text.substring(11);
      try (TokenBuffer buffer = context.bufferForInputBuffering(parser)) {
        buffer.writeString(iso);
        return deserialize(buffer.asParserOnFirstToken(context), context);
      }
    }
  }

  private static boolean exists(String text, DateTimeFormatter pattern) {
    try {
      pattern.parse(text);
      return true;
    } catch (DateTimeParseException e) {
      return false;
    }
  }

  private boolean dropsPart(String text) {
    boolean half = handledType() == LocalDate.class || handledType() == LocalTime.class;
    return half
        ? DATE_THEN_TIME.matcher(text).find()
        : handledType() == LocalDateTime.class && text.endsWith("Z");
  }

  /** A number may be seconds or milliseconds, unless the host's mapper has chosen. */
  private boolean guessesUnit(JsonParser parser, String text, DeserializationContext context) {
    // For a local date, digits in a string can only be a format of the host's, such as yyyyMMdd.
    return !(parser.hasToken(JsonToken.VALUE_STRING) && LOCAL.contains(handledType()))
        && NUMBER.matcher(text).matches()
        && !context.isEnabled(DateTimeFeature.WRITE_DATES_AS_TIMESTAMPS)
        && context.isEnabled(DateTimeFeature.READ_DATE_TIMESTAMPS_AS_NANOSECONDS);
  }
}
