/** Borrowed connections, and the guard that stands between them and a handler. Not API. */
@NullMarked
package io.github.handrail.internal.jdbc;

import org.jspecify.annotations.NullMarked;
