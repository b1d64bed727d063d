package io.github.handrail.internal.json;

import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.exc.InputCoercionException;
import tools.jackson.core.exc.StreamConstraintsException;

/**
 * Adds a depth limit to the parser of any mapper, and refuses the numbers that Jackson would wrap
 * around or round to infinity.
 */
final class StrictParser extends ExactDecimals {
  private final int maxDepth;

  StrictParser(JsonParser parser, int maxDepth) {
    super(parser);
    this.maxDepth = maxDepth;
  }

  @Override
  public @Nullable JsonToken nextToken() {
    return withinDepth(delegate.nextToken());
  }

  @Override
  public @Nullable JsonToken nextValue() {
    return withinDepth(delegate.nextValue());
  }

  @Override
  public JsonParser skipChildren() {
    int open = isStart(currentToken()) ? 1 : 0;
    for (JsonToken token; open > 0 && (token = nextToken()) != null; ) {
      if (token.isStructStart()) {
        open++;
      } else if (token.isStructEnd()) {
        open--;
      }
    }
    return this;
  }

  @Override
  public byte getByteValue() {
    int value = delegate.getIntValue();
    if (value != (byte) value) {
      throw misfit(this, byte.class);
    }
    return (byte) value;
  }

  @Override
  public double getDoubleValue() {
    double value = delegate.getDoubleValue();
    if (!Double.isFinite(value)) {
      throw misfit(this, double.class);
    }
    return value;
  }

  @Override
  public Number getNumberValue() {
    Number value = super.getNumberValue();
    return value instanceof Double ? getDoubleValue() : value;
  }

  static InputCoercionException misfit(JsonParser parser, Class<?> target) {
    return new InputCoercionException(parser, "Lossy value", parser.currentToken(), target);
  }

  private @Nullable JsonToken withinDepth(@Nullable JsonToken token) {
    if (isStart(token) && delegate.streamReadContext().getNestingDepth() > maxDepth) {
      throw new StreamConstraintsException("Too deep");
    }
    return token;
  }

  private static boolean isStart(@Nullable JsonToken token) {
    return token == JsonToken.START_OBJECT || token == JsonToken.START_ARRAY;
  }
}
