package io.github.handrail.internal.json;

import java.math.BigDecimal;
import java.math.MathContext;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.util.JsonParserDelegate;

/** Where no type is declared, reads as a {@code BigDecimal} what a {@code double} would round. */
class ExactDecimals extends JsonParserDelegate {
  private static final int DIGITS_THAT_ALWAYS_FIT = 15;

  ExactDecimals(JsonParser parser) {
    super(parser);
  }

  @Override
  public NumberTypeFP getNumberTypeFP() {
    return wouldRound() ? NumberTypeFP.BIG_DECIMAL : delegate.getNumberTypeFP();
  }

  @Override
  public Number getNumberValue() {
    return wouldRound() ? delegate.getDecimalValue() : delegate.getNumberValue();
  }

  @Override
  public Object getNumberValueDeferred() {
    return wouldRound() ? delegate.getDecimalValue() : delegate.getNumberValueDeferred();
  }

  private boolean wouldRound() {
    if (!hasToken(JsonToken.VALUE_NUMBER_FLOAT) || getStringLength() <= DIGITS_THAT_ALWAYS_FIT) {
      return false;
    }
    double near = Double.parseDouble(getString());
    if (near == 0 || Double.isInfinite(near)) {
      return false; // The exponent may be one that no program can compute with.
    }
    // Senders print a double in its shortest form, or to a fixed number of digits.
    BigDecimal sent = new BigDecimal(getString()).stripTrailingZeros();
    return sent.compareTo(BigDecimal.valueOf(near)) != 0
        && sent.compareTo(new BigDecimal(near).round(new MathContext(sent.precision()))) != 0;
  }
}
