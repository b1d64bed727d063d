package io.github.handrail;

import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Proof of one committed operation. Its {@code toString} shows neither input nor output.
 *
 * <p>The input and output are the caller's own objects, read later and on another thread. If the
 * caller changes one, the hook sees state that was never committed; and a JPA entity's lazy parts
 * can no longer be loaded. Use immutable values, or take the id and read the row again.
 */
public interface Receipt<TInput extends @Nullable Object, TOutput extends @Nullable Object> {
  /** Returns the id that {@link HandlerContext#callId()} gave during the call. */
  UUID callId();

  /** Returns the handler's name. */
  String handler();

  /** Returns the caller's own input object, not a copy: the caller may have changed it since. */
  TInput input();

  /**
   * Returns the output object that the caller also received, not a copy: the caller may have
   * changed it since.
   */
  TOutput output();

  /** Returns when the commit was known to have succeeded, by this JVM's clock. */
  Instant committedAt();

  /** Returns the trace id of the call's result. */
  String traceId();
}
