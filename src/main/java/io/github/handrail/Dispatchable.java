package io.github.handrail;

import org.jspecify.annotations.Nullable;

/**
 * Marks an input type, so that {@link Registry#dispatch} finds its handler and types the result.
 *
 * @param <TOutput> the output of the handler that takes this input
 */
public interface Dispatchable<TOutput extends @Nullable Object> {}
