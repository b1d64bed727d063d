package io.github.handrail;

import io.github.handrail.internal.json.Fingerprint;
import io.github.handrail.internal.json.JsonException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A call's idempotency key, checked and hashed, with the fingerprint of its input. */
final class IdempotencyKey {
  private static final int MAX_LENGTH = 255;

  final IdempotencyOptions options;
  final byte[] hash;
  final byte[] fingerprint;

  private IdempotencyKey(IdempotencyOptions options, byte[] hash, byte[] fingerprint) {
    this.options = options;
    this.hash = hash;
    this.fingerprint = fingerprint;
  }

  /** Returns null for a call that has no key and needs none. A key is never ignored. */
  static @Nullable IdempotencyKey of(Call<?, ?> call) {
    String key = call.options.key;
    if (key == null) {
      if (call.settings.needsKey() && call.root().options.key == null) {
        throw invalid("IDEMPOTENCY_KEY_REQUIRED", "This operation needs an idempotency key.");
      }
      return null;
    }
    IdempotencyOptions options = call.services.idempotency;
    if (options == null) {
      throw new MisuseException(
          "The call has an idempotency key, but idempotency is off. Call"
              + " Registry.Builder.idempotency.");
    } else if (key.length() > 2 * MAX_LENGTH
        || key.codePointCount(0, key.length()) > MAX_LENGTH
        || key.isBlank()) {
      throw invalid(
          "IDEMPOTENCY_KEY_INVALID",
          "An idempotency key must have 1 to 255 characters, not all blank.");
    } else if (call.isReadOnly()) {
      throw invalid(
          "IDEMPOTENCY_KEY_INVALID", "A query changes nothing, so it takes no idempotency key.");
    } else if (call.request.userId == null) {
      throw invalid(
          "IDEMPOTENCY_KEY_INVALID",
          "An idempotency key needs a userId. A guest's or a service's will do.");
    }
    try {
      // The key is never stored, so it salts the fingerprint: an input may hold a password.
      byte[] fingerprint = Fingerprint.of(Arrays.asList(key, call.input));
      return new IdempotencyKey(options, hash(call, key), fingerprint);
    } catch (JsonException e) {
      throw refusal(call, "cannot take an idempotency key", e);
    }
  }

  /** Part of the stored format: these parts and their order must never change. */
  private static byte[] hash(Call<?, ?> call, String key) {
    RequestContext.Org org = call.request.org;
    RequestContext.Impersonation impersonation = call.request.impersonation;
    return Fingerprint.of(
        Arrays.asList(
            org == null ? null : org.id(),
            org == null ? null : org.type(),
            call.request.userId,
            impersonation == null ? null : impersonation.impersonatorId(),
            call.self.name,
            key));
  }

  private static FailureException invalid(String code, String message) {
    return Failures.refusal(Status.VALIDATION_FAILED, code, message);
  }

  /** Past a limit the request is at fault; otherwise it is the handler's types. */
  static RuntimeException refusal(Call<?, ?> call, String problem, JsonException e) {
    String detail = String.valueOf(e.getMessage());
    return e.tooLarge()
        ? Failures.refusal(Status.PAYLOAD_TOO_LARGE, Status.PAYLOAD_TOO_LARGE.name(), detail)
        : new MisuseException(call.self.name + " " + problem + ". " + detail);
  }
}
