package io.github.handrail.internal.value;

import java.math.BigInteger;

/** A JSON number by its value: {@code 1.50} and {@code 0.15E1} are both {@code 15e-1}. */
public record JsonNumber(String canonical) {
  /** Works on the digits as text, so a huge exponent costs no more than a small one. */
  public static JsonNumber parse(String literal) {
    int e = Math.max(literal.indexOf('e'), literal.indexOf('E'));
    String sign = literal.startsWith("-") ? "-" : "";
    String mantissa = literal.substring(sign.length(), e < 0 ? literal.length() : e);
    int point = mantissa.indexOf('.');
    String digits = mantissa.replace(".", "");
    int start = 0;
    int end = digits.length();
    while (start < end && digits.charAt(start) == '0') {
      start++;
    }
    while (start < end && digits.charAt(end - 1) == '0') {
      end--;
    }
    BigInteger exponent = e < 0 ? BigInteger.ZERO : new BigInteger(literal.substring(e + 1));
    BigInteger shift = BigInteger.valueOf((long) (point < 0 ? digits.length() : point) - end);
    return new JsonNumber(
        start == end ? "0" : sign + digits.substring(start, end) + 'e' + exponent.add(shift));
  }
}
