package io.github.handrail;

import static java.util.Objects.requireNonNull;

/**
 * One thing wrong with an input. Both parts go to the client, so neither should quote a secret.
 *
 * @param pointer the place, as a JSON Pointer such as {@code /address/city}; empty for the whole
 * @param message what is wrong there
 */
public record InputError(String pointer, String message) {
  /** Checks that neither part is null. */
  public InputError {
    requireNonNull(pointer, "pointer");
    requireNonNull(message, "message");
  }
}
