package io.github.handrail.spring;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.security.authentication.AuthenticationTrustResolver;
import org.springframework.security.authentication.AuthenticationTrustResolverImpl;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.core.context.SecurityContextHolderStrategy;

/** Spring Security's view of the current thread. */
final class Users {
  private static final AuthenticationTrustResolver TRUST = new AuthenticationTrustResolverImpl();

  private final @Nullable SecurityContextHolderStrategy own;

  Users(ObjectProvider<SecurityContextHolderStrategy> beans) {
    own = beans.getIfUnique();
  }

  SecurityContextHolderStrategy holder() {
    return own != null ? own : SecurityContextHolder.getContextHolderStrategy();
  }

  Optional<Authentication> signedIn() {
    return Optional.ofNullable(holder().getContext().getAuthentication())
        .filter(TRUST::isAuthenticated);
  }

  boolean isAnonymous() {
    return TRUST.isAnonymous(holder().getContext().getAuthentication());
  }
}
