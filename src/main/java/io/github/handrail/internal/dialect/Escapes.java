package io.github.handrail.internal.dialect;

/** The quoted text in which a backslash escapes the next character. */
public enum Escapes {
  NONE,
  IN_SINGLE_QUOTES,
  IN_BOTH_QUOTES;

  boolean applyIn(char quote) {
    return quote == '\'' ? this != NONE : quote == '"' && this == IN_BOTH_QUOTES;
  }
}
