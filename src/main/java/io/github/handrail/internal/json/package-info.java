/**
 * Strict JSON reading, stored outputs, fingerprints and redaction. Only {@code Json} needs Jackson,
 * and no message from this package quotes a value.
 */
@NullMarked
package io.github.handrail.internal.json;

import org.jspecify.annotations.NullMarked;
