/** All that differs between databases, in one class each. Not API. */
@NullMarked
package io.github.handrail.internal.dialect;

import org.jspecify.annotations.NullMarked;
