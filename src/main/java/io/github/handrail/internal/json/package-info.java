/** Reads JSON calls strictly, and writes and reads stored outputs. Not API. */
@NullMarked
package io.github.handrail.internal.json;

import org.jspecify.annotations.NullMarked;
