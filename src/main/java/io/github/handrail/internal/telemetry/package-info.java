/** Spans, the MDC, meters and logs. Nothing here throws, so no result depends on it. Not API. */
@NullMarked
package io.github.handrail.internal.telemetry;

import org.jspecify.annotations.NullMarked;
