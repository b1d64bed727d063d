package io.github.handrail.spring;

import io.github.handrail.RequestContext;

/**
 * Tells who is calling on the current thread. Under Boot, its bean fills the {@link RequestContext}
 * parameters of controllers, and a service that calls a handler can inject it. The default has
 * Spring Security's user name as the user id, the authorities as scopes, and the {@code
 * Authentication} as an attribute. A bean of the application's replaces it.
 */
@FunctionalInterface
public interface RequestContextProvider {
  /** Returns the caller, who may be {@linkplain RequestContext#anonymous() anonymous}. */
  RequestContext current();
}
