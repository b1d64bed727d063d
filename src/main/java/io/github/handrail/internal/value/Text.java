package io.github.handrail.internal.value;

/** Keeps foreign text on one log line. */
public final class Text {
  private Text() {}

  /** Escapes control characters and line separators. Returns a clean string as it is. */
  public static String printable(String text) {
    int clean = 0;
    while (clean < text.length() && isPrintable(text.charAt(clean))) {
      clean++;
    }
    if (clean == text.length()) {
      return text;
    }
    StringBuilder escaped = new StringBuilder().append(text, 0, clean);
    for (int i = clean; i < text.length(); i++) {
      char c = text.charAt(i);
      if (isPrintable(c)) {
        escaped.append(c);
      } else {
        escaped.append("\\u").append(Integer.toHexString(0x10000 | c), 1, 5);
      }
    }
    return escaped.toString();
  }

  /** Cuts text to about {@code limit} characters, never inside a surrogate pair. */
  static String shorten(String text, int limit) {
    if (text.length() <= limit) {
      return text;
    }
    int end = Character.isHighSurrogate(text.charAt(limit - 1)) ? limit - 1 : limit;
    return text.substring(0, end) + "...";
  }

  private static boolean isPrintable(char c) {
    return !Character.isISOControl(c) && c != 0x2028 && c != 0x2029;
  }
}
