package io.github.handrail.internal.json;

import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.exc.InputCoercionException;
import tools.jackson.core.exc.StreamConstraintsException;

/**
 * Adds a depth limit and a way to stop to the parser of any mapper, and refuses the numbers that
 * Jackson would round to infinity.
 */
final class StrictParser extends ExactDecimals {
  private static final int TOKENS_PER_POLL = 16;

  private final int maxDepth;
  private final BooleanSupplier stop;
  private int tokens;

  StrictParser(JsonParser parser, int maxDepth, BooleanSupplier stop) {
    super(parser);
    this.maxDepth = maxDepth;
    this.stop = stop;
  }

  @Override
  public @Nullable JsonToken nextToken() {
    return withinLimits(delegate.nextToken());
  }

  @Override
  public @Nullable JsonToken nextValue() {
    return withinLimits(delegate.nextValue());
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

  private @Nullable JsonToken withinLimits(@Nullable JsonToken token) {
    if (tokens++ % TOKENS_PER_POLL == 0 && stop.getAsBoolean()) {
      throw new CancellationException();
    }
    if (isStart(token) && delegate.streamReadContext().getNestingDepth() > maxDepth) {
      throw new StreamConstraintsException("Too deep");
    }
    return token;
  }

  private static boolean isStart(@Nullable JsonToken token) {
    return token == JsonToken.START_OBJECT || token == JsonToken.START_ARRAY;
  }
}
