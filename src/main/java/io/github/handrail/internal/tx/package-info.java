/** The rules of a connection inside a transaction, and outside one. Not API. */
@NullMarked
package io.github.handrail.internal.tx;

import org.jspecify.annotations.NullMarked;
