/** The table of idempotency keys: claiming a key, storing its answer, and purging it. Not API. */
@NullMarked
package io.github.handrail.internal.keys;

import org.jspecify.annotations.NullMarked;
