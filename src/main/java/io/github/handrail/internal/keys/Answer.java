package io.github.handrail.internal.keys;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The part of a row that says how its call ended, or how long that call may still take. The format
 * is in docs/stored-format.md.
 */
@SuppressWarnings("ArrayRecordComponent") // See equals.
public record Answer(String outcome, byte @Nullable [] output) {
  /** How long a command with no timeout is waited for. */
  public static final Duration DEFAULT_HOLD = Duration.ofMinutes(5);

  /** A success with no value. A mutation claims its key with this, which may spare an update. */
  public static final Answer OK = new Answer("OK", null);

  /** A call ended, and there is no telling what it had done. */
  public static final Answer ABANDONED = new Answer("ABANDONED", null);

  /** A resumable command failed, and the next call with its key goes on. */
  public static final Answer PAUSED = new Answer("PAUSED", null);

  private static final String RUNNING = "RUNNING";
  private static final String LEASED = "LEASED";

  /** A command has the key for a time. Its end is stored as seconds before the row expires. */
  static Answer held(boolean resumable, Duration time, long secondsLeft) {
    String end =
        Long.toString(secondsLeft + 1 - Key.wholeSeconds(time)); // Storing it adds a second.
    return new Answer(resumable ? LEASED : RUNNING, end.getBytes(UTF_8));
  }

  public boolean isSuccess() {
    return outcome.equals("OK") || outcome.equals("CREATED");
  }

  boolean isResumable() {
    return outcome.equals(LEASED) || equals(PAUSED);
  }

  boolean isHeldAt(long secondsLeft, Key key) {
    if (!outcome.equals(RUNNING) && !outcome.equals(LEASED)) {
      return false;
    }
    // Format 1 stored no end.
    return secondsLeft
        >= (output == null
            ? key.retentionSeconds() - DEFAULT_HOLD.toSeconds()
            : Long.parseLong(new String(output, UTF_8)));
  }

  // Written out because on Java 17 a record's own equals keeps its class loader from being
  // collected.
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Answer that
        && outcome.equals(that.outcome)
        && Arrays.equals(output, that.output);
  }

  @Override
  public int hashCode() {
    return outcome.hashCode();
  }
}
