package io.github.handrail.internal.json;

/**
 * A value that cannot be read, stored or fingerprinted. The message is safe to show and to log.
 * There is never a cause, because Jackson's exceptions quote the data.
 */
public final class JsonException extends RuntimeException {
  private enum Reason {
    INVALID,
    TOO_LARGE,
    DEFINITION
  }

  private final Reason reason;
  private final String pointer;

  private JsonException(Reason reason, String pointer, String message) {
    // Callers can provoke these at will, so they do not pay for a stack trace.
    super(message, null, false, false);
    this.reason = reason;
    this.pointer = pointer;
  }

  static JsonException invalid(String pointer, String message) {
    return new JsonException(Reason.INVALID, pointer, message);
  }

  static JsonException pastLimit(String message) {
    return new JsonException(Reason.TOO_LARGE, "", message);
  }

  static JsonException definition(String message) {
    return new JsonException(Reason.DEFINITION, "", message);
  }

  /** The place, as an RFC 6901 pointer of bounded length; empty for the whole value. */
  public String pointer() {
    return pointer;
  }

  /** Whether a limit on size or depth was passed. */
  public boolean tooLarge() {
    return reason == Reason.TOO_LARGE;
  }

  /** Whether a Java type is at fault, and not what the caller sent. */
  public boolean isDefinition() {
    return reason == Reason.DEFINITION;
  }
}
