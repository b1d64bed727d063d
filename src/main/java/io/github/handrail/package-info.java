/**
 * A mutation pipeline whose result tells the truth about the commit.
 *
 * <p>Subclass {@link io.github.handrail.BaseHandler} once per operation, add it to a {@link
 * io.github.handrail.Registry}, and call it with a {@link io.github.handrail.RequestContext}. The
 * call gets a scope check, a span, meters and a transaction, and returns a {@link
 * io.github.handrail.Result}. For an outermost mutation, success means committed, failure means
 * that this call wrote nothing, and {@link io.github.handrail.Status#OUTCOME_UNKNOWN} means that
 * neither could be known.
 */
@NullMarked
package io.github.handrail;

import org.jspecify.annotations.NullMarked;
