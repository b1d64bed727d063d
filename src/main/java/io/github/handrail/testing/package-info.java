/** Aids for testing handlers, with any test framework. */
@NullMarked
package io.github.handrail.testing;

import org.jspecify.annotations.NullMarked;
