package io.github.handrail.internal.json;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.std.DelegatingDeserializer;
import tools.jackson.databind.util.ClassUtil;
import tools.jackson.databind.util.TokenBuffer;

/**
 * Takes a number in any spelling, such as {@code 6e4} or {@code "12"}, if its type can hold it.
 * Jackson's own switches for these would also take 1.5 for 1, and 200 for the byte -56.
 */
final class LosslessNumbers extends DelegatingDeserializer {
  /** The whole types, with their widths in bits. */
  private static final Map<Class<?>, Integer> WHOLE =
      Map.of(
          Byte.class, 8,
          Short.class, 16,
          Integer.class, 32,
          OptionalInt.class, 32,
          Long.class, 64,
          OptionalLong.class, 64,
          BigInteger.class, Integer.MAX_VALUE);

  private static final Set<Class<?>> FRACTIONAL =
      Set.of(Float.class, Double.class, BigDecimal.class, OptionalDouble.class);

  /** Adding 1 to 1e999999999 would fill the heap. */
  private static final int MAX_SCALE = 9_999;

  private static final int MAX_DIGITS = 1_000;

  private final Class<?> type;

  LosslessNumbers(ValueDeserializer<?> standard, Class<?> declared) {
    super(standard);
    this.type = declared;
  }

  static boolean reads(Class<?> declared) {
    return WHOLE.containsKey(element(declared)) || FRACTIONAL.contains(element(declared));
  }

  /** The box of a primitive, or of the elements of an array of primitives. */
  private static Class<?> element(Class<?> declared) {
    Class<?> one = declared.isArray() ? declared.getComponentType() : declared;
    return one.isPrimitive() && one != void.class ? ClassUtil.wrapperType(one) : declared;
  }

  @Override
  protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> standard) {
    return new LosslessNumbers(standard, type);
  }

  @Override
  public Object deserialize(JsonParser parser, DeserializationContext context) {
    Class<?> target = element(type);
    boolean array = type.isArray() && parser.isExpectedStartArrayToken();
    boolean base64 = type == byte[].class && !array;
    if (base64 || (!type.isArray() && needsNoHelp(parser, target))) {
      return super.deserialize(parser, context);
    }
    try (TokenBuffer respelled = context.bufferForInputBuffering(parser)) {
      if (array) {
        respelled.writeStartArray();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          respell(parser, target, respelled);
        }
        respelled.writeEndArray();
      } else {
        respell(parser, target, respelled);
      }
      return super.deserialize(respelled.asParserOnFirstToken(context), context);
    }
  }

  /** The usual cases, in which the parser checks the range itself. */
  private static boolean needsNoHelp(JsonParser parser, Class<?> target) {
    return target == Double.class
        ? parser instanceof StrictParser && parser.currentToken().isNumeric()
        : (target == Integer.class || target == Long.class)
            && parser.hasToken(JsonToken.VALUE_NUMBER_INT);
  }

  private static void respell(JsonParser parser, Class<?> target, TokenBuffer out) {
    BigDecimal number = decimal(parser);
    if (number == null || Math.abs((long) number.scale()) > MAX_SCALE || !holds(target, number)) {
      throw StrictParser.misfit(parser, target);
    } else if (WHOLE.containsKey(target)) {
      out.writeNumber(number.toBigInteger());
    } else if (target != BigDecimal.class && number.signum() == 0) {
      out.writeNumber(parser.getString().strip().startsWith("-") ? -0.0 : 0.0);
    } else {
      out.writeNumber(number);
    }
  }

  private static @Nullable BigDecimal decimal(JsonParser parser) {
    try {
      if (!parser.hasToken(JsonToken.VALUE_STRING)) {
        return parser.currentToken().isNumeric() ? parser.getDecimalValue() : null;
      }
      parser.streamReadConstraints().validateFPLength(parser.getStringLength());
      return new BigDecimal(parser.getString().strip());
    } catch (NumberFormatException e) {
      return null;
    }
  }

  private static boolean holds(Class<?> target, BigDecimal number) {
    Integer bits = WHOLE.get(target);
    if (bits != null) {
      // The count of digits keeps 1e9999 from being spelled out.
      return number.signum() == 0
          || (number.precision() - number.scale() <= MAX_DIGITS
              && number.stripTrailingZeros().scale() <= 0
              && number.toBigInteger().bitLength() < bits);
    }
    return target == BigDecimal.class
        || Double.isFinite(target == Float.class ? number.floatValue() : number.doubleValue());
  }
}
