package io.github.handrail;

import static java.util.Objects.requireNonNull;

import io.github.handrail.internal.jdbc.Lease;
import io.github.handrail.internal.keys.Key;
import io.github.handrail.internal.keys.KeyTable;
import io.github.handrail.internal.keys.Row;
import io.github.handrail.internal.value.Fingerprint;
import io.github.handrail.internal.value.ValueException;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Checks a call's idempotency key, and works out what the table knows it by. */
final class Keys {
  private static final int MAX_LENGTH = 255;

  private Keys() {}

  /**
   * Returns null for a call that has no key and needs none.
   *
   * @param outermost the call whose transaction this one runs in, and whose key covers it
   */
  static <I extends @Nullable Object> @Nullable Key of(
      Call<I, ?> call, Frame frame, Call<?, ?> outermost) {
    String key = call.key;
    if (key == null || call.isReadOnly()) {
      if (call.settings.needsKey() && outermost.key == null) {
        throw Failures.refusal(
            Status.VALIDATION_FAILED,
            "IDEMPOTENCY_KEY_REQUIRED",
            "This operation needs an idempotency key.");
      }
      return null;
    }
    check(call, key);
    Supplier<byte @Nullable []> format1 = format1(key, () -> call.input);
    byte[] body = call.settings.jsonBody;
    try {
      return make(
          call,
          body != null
              ? call.self.services.json().fingerprint(key, body)
              : Fingerprint.ofInput(key, call.self.handler.fingerprint(call.input)),
          format1);
    } catch (ValueException e) {
      RuntimeException refusal =
          Failures.refusal(e, call.self.name + " cannot take an idempotency key");
      if (format1.get() == null) {
        throw refusal;
      }
      // Format 1 took such an input, so the call may be the repeat of one that was stored in it.
      frame.refusalUnlessReplay = refusal;
      return make(call, new byte[32], format1);
    }
  }

  private static Supplier<byte @Nullable []> format1(String key, Supplier<?> input) {
    return () -> {
      try {
        // The key is never stored, so it salts the fingerprint: an input may hold a password.
        return Fingerprint.of(Arrays.asList(key, input.get()));
      } catch (ValueException e) {
        return null;
      }
    };
  }

  /**
   * Tells whether a JSON body has succeeded under the call's key before. Never throws.
   *
   * @param input parses the body, which a row in format 1 needs
   */
  static boolean hasSucceeded(Call<?, ?> call, byte[] body, Supplier<?> input) {
    Services services = call.self.services;
    try {
      String key = requireNonNull(call.key);
      check(call, key);
      // A body that is past the limit is parsed only if its key has a row at all.
      if (body.length > Math.max(services.maxJsonBytes, Services.LARGEST_REPEAT_BYTES)
          || read(call, make(call, new byte[32], () -> null)) == null) {
        return false;
      }
      Row row = read(call, make(call, services.json().fingerprint(key, body), format1(key, input)));
      return row != null && row.isReplay();
    } catch (SQLException | RuntimeException cannotTell) {
      return false;
    }
  }

  private static @Nullable Row read(Call<?, ?> call, Key key) throws SQLException {
    try (Lease lease = call.self.services.databaseFor(call.request).lease(null, call)) {
      lease.superviseBy(call);
      lease.useAutoCommit();
      return new KeyTable(key).read(lease);
    }
  }

  private static void check(Call<?, ?> call, String key) {
    if (call.self.services.idempotency == null) {
      throw new MisuseException(
          "The call has an idempotency key, but idempotency is off. Call"
              + " Registry.Builder.idempotency.");
    } else if (key.length() > 2 * MAX_LENGTH
        || key.codePointCount(0, key.length()) > MAX_LENGTH
        || key.isBlank()) {
      throw invalid("An idempotency key must have 1 to 255 characters, not all blank.");
    } else if (call.request.userId == null) {
      throw invalid("An idempotency key needs a userId. A guest's or a service's will do.");
    }
  }

  private static FailureException invalid(String message) {
    return Failures.refusal(Status.VALIDATION_FAILED, "IDEMPOTENCY_KEY_INVALID", message);
  }

  private static Key make(
      Call<?, ?> call, byte[] fingerprint, Supplier<byte @Nullable []> format1) {
    IdempotencyOptions options = requireNonNull(call.self.services.idempotency);
    return new Key(hash(call), fingerprint, format1, options.retention, options.duplicateWait);
  }

  /** Part of the stored format: these parts, their order and their encoding must never change. */
  private static byte[] hash(Call<?, ?> call) {
    RequestContext.Org org = call.request.org;
    RequestContext.Impersonation impersonation = call.request.impersonation;
    return Fingerprint.of(
        Arrays.asList(
            org == null ? null : org.id(),
            org == null ? null : org.type(),
            call.request.userId,
            impersonation == null ? null : impersonation.impersonatorId(),
            call.self.name,
            call.key));
  }
}
