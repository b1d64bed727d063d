/** The connection guard, SQL fault classification, dialects and the key table. Not API. */
@NullMarked
package io.github.handrail.internal.jdbc;

import org.jspecify.annotations.NullMarked;
