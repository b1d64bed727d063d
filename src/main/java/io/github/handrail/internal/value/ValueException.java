package io.github.handrail.internal.value;

/**
 * A value that cannot be read, stored or fingerprinted. The message is safe to show and to log.
 * There is never a cause, because Jackson's exceptions quote the data.
 */
public final class ValueException extends RuntimeException {
  private enum Reason {
    INVALID,
    TOO_LARGE,
    DEFINITION
  }

  private final Reason reason;
  private final String pointer;

  private ValueException(Reason reason, String pointer, String message) {
    // Callers can provoke these at will, so they do not pay for a stack trace.
    super(message, null, false, false);
    this.reason = reason;
    this.pointer = pointer;
  }

  public static ValueException invalid(String pointer, String message) {
    return new ValueException(Reason.INVALID, pointer, message);
  }

  public static ValueException pastLimit(String message) {
    return new ValueException(Reason.TOO_LARGE, "", message);
  }

  public static ValueException definition(String message) {
    return new ValueException(Reason.DEFINITION, "", message);
  }

  /** A stored output no longer fits its type. */
  public static ValueException unreadable(String message) {
    return new ValueException(Reason.DEFINITION, "", message);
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
