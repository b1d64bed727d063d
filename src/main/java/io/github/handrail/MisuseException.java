package io.github.handrail;

/**
 * The library was used in a way that cannot work. The message says what to do, holds no user data,
 * and is always logged. Inside a call it becomes an {@link Status#UNHANDLED_EXCEPTION} failure with
 * the same message.
 */
public final class MisuseException extends IllegalStateException {
  /** Creates one with a message that is safe to log. */
  public MisuseException(String message) {
    super(message);
  }
}
