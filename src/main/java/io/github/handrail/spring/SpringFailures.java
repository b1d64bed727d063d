package io.github.handrail.spring;

import io.github.handrail.Result;
import jakarta.validation.ConstraintViolationException;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.security.authentication.AuthenticationServiceException;
import org.springframework.security.core.AuthenticationException;
import org.springframework.security.core.context.SecurityContextHolderStrategy;
import org.springframework.web.ErrorResponse;

/**
 * Gives the frameworks' exceptions the statuses that they have outside a handler. These mappers
 * have no order, so the application's are asked first. No exception's message is passed on.
 */
@Configuration(proxyBeanMethods = false)
@ConditionalOnBooleanProperty(name = "handrail.map-exceptions", matchIfMissing = true)
final class SpringFailures {
  // By name, because each belongs to a library that may be absent.
  private static final Set<String> NOT_FOUND =
      Set.of(
          "jakarta.persistence.EntityNotFoundException",
          "jakarta.persistence.NoResultException",
          "org.hibernate.UnresolvableObjectException",
          "org.springframework.dao.EmptyResultDataAccessException",
          "org.springframework.orm.ObjectRetrievalFailureException");

  @Bean
  RegistryCustomizer handrailPersistenceFailures() {
    return builder ->
        builder.failureMapper(thrown -> isNotFound(thrown.getClass()) ? Result.notFound() : null);
  }

  private static boolean isNotFound(@Nullable Class<?> type) {
    return type != null && (NOT_FOUND.contains(type.getName()) || isNotFound(type.getSuperclass()));
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(AccessDeniedException.class)
  static final class Security {
    @Bean
    RegistryCustomizer handrailSecurityFailures(
        ObjectProvider<SecurityContextHolderStrategy> holder) {
      var users = new Users(holder);
      return builder -> builder.failureMapper(thrown -> map(thrown, users));
    }

    private static Result.@Nullable Failure<?> map(Throwable thrown, Users users) {
      if (thrown instanceof AccessDeniedException) {
        return users.isAnonymous() ? Result.unauthenticated() : Result.forbidden();
      }
      // A broken user store is the server's fault.
      return thrown instanceof AuthenticationException
              && !(thrown instanceof AuthenticationServiceException)
          ? Result.unauthenticated()
          : null;
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(ErrorResponse.class)
  static final class Web {
    @Bean
    RegistryCustomizer handrailWebFailures() {
      return builder -> builder.failureMapper(HttpError::failureFor);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(ConstraintViolationException.class)
  static final class Validation {
    @Bean
    RegistryCustomizer handrailValidationFailures(BeanFactory beans) {
      return builder -> builder.failureMapper(new Violations(beans)::failureFor);
    }
  }
}
