package io.github.handrail.internal.value;

import static java.util.Objects.requireNonNull;

import java.time.Duration;

/** Argument checks for the builders. */
public final class Checks {
  // Keeps every sum of nanoseconds far from overflow.
  private static final Duration CENTURY = Duration.ofDays(36_500);

  private Checks() {}

  public static int atLeast(int least, int value, String name) {
    if (value < least) {
      throw new IllegalArgumentException(name + " must be at least " + least + ", not " + value);
    }
    return value;
  }

  public static Duration notNegative(Duration value, String name) {
    if (requireNonNull(value, name).isNegative()) {
      throw new IllegalArgumentException(name + " cannot be negative, but is " + value);
    }
    return value.compareTo(CENTURY) > 0 ? CENTURY : value;
  }

  public static Duration positive(Duration value, String name) {
    if (requireNonNull(value, name).isZero()) {
      throw new IllegalArgumentException(name + " must be longer than zero");
    }
    return notNegative(value, name);
  }

  public static String notBlank(String value, String name) {
    if (requireNonNull(value, name).isBlank()) {
      throw new IllegalArgumentException(name + " cannot be blank");
    }
    return value;
  }
}
