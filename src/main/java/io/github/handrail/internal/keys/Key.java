package io.github.handrail.internal.keys;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A call's idempotency key as the table knows it, and what is left of its wait for a duplicate. */
public final class Key {
  /** Identifies the key, with its caller and handler. */
  final byte[] hash;

  final byte[] fingerprint;
  final Duration retention;
  private final Supplier<byte @Nullable []> format1Fingerprint;
  long waitNanos;

  /**
   * Creates one.
   *
   * @param fingerprint identifies the input, in the current format
   * @param format1Fingerprint does so for a row in format 1; gives null if it cannot
   * @param duplicateWait how long to wait for other calls that hold the key
   */
  public Key(
      byte[] hash,
      byte[] fingerprint,
      Supplier<byte @Nullable []> format1Fingerprint,
      Duration retention,
      Duration duplicateWait) {
    this.hash = hash;
    this.fingerprint = fingerprint;
    this.format1Fingerprint = format1Fingerprint;
    this.retention = retention;
    this.waitNanos = duplicateWait.toNanos();
  }

  boolean hasInput(int format, byte[] stored) {
    return Arrays.equals(stored, format == 1 ? format1Fingerprint.get() : fingerprint);
  }

  long retentionSeconds() {
    return wholeSeconds(retention);
  }

  static long wholeSeconds(Duration duration) {
    return duration.plusNanos(999_999_999).toSeconds();
  }

  /** Part of the stored format, since the keys of a command's steps are made from it. */
  public UUID operationId() {
    return UUID.nameUUIDFromBytes(
        ByteBuffer.allocate(hash.length + fingerprint.length).put(hash).put(fingerprint).array());
  }
}
