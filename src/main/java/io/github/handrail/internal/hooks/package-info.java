/** Bounded per-handler lanes on an executor, and their draining. Not API. */
@NullMarked
package io.github.handrail.internal.hooks;

import org.jspecify.annotations.NullMarked;
