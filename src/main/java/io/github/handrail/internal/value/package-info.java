/**
 * Looks at the application's objects and classes: shapes, fingerprints and redaction. No message
 * from this package quotes a value. Not API.
 */
@NullMarked
package io.github.handrail.internal.value;

import org.jspecify.annotations.NullMarked;
