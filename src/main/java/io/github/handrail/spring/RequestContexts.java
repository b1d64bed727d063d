package io.github.handrail.spring;

import io.github.handrail.RequestContext;
import java.util.Objects;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.security.access.hierarchicalroles.NullRoleHierarchy;
import org.springframework.security.access.hierarchicalroles.RoleHierarchy;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.GrantedAuthority;
import org.springframework.security.core.context.SecurityContextHolderStrategy;
import org.springframework.util.StringUtils;

/** The default {@link RequestContextProvider}. */
@Configuration(proxyBeanMethods = false)
final class RequestContexts {
  /** Nested classes are read first, so this applies only without Spring Security. */
  @Bean
  @ConditionalOnMissingBean
  RequestContextProvider handrailAnonymousRequests() {
    return RequestContext::anonymous;
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(Authentication.class)
  static final class WithSecurity {
    @Bean
    @ConditionalOnMissingBean
    RequestContextProvider handrailRequests(
        ObjectProvider<SecurityContextHolderStrategy> holder, ObjectProvider<RoleHierarchy> roles) {
      var users = new Users(holder);
      RoleHierarchy hierarchy = roles.getIfUnique(NullRoleHierarchy::new);
      return () ->
          users.signedIn().map(user -> of(user, hierarchy)).orElse(RequestContext.anonymous());
    }

    /** {@code SCOPE_} stays on: without it, a token's scope could pass for a role. */
    private static RequestContext of(Authentication user, RoleHierarchy hierarchy) {
      var request = RequestContext.builder().attribute(Authentication.class, user);
      if (StringUtils.hasText(user.getName())) {
        request.userId(user.getName());
      }
      hierarchy.getReachableGrantedAuthorities(user.getAuthorities()).stream()
          .map(GrantedAuthority::getAuthority)
          .filter(Objects::nonNull)
          .forEach(request::scopes);
      return request.build();
    }
  }
}
