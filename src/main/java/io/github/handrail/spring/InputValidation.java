package io.github.handrail.spring;

import io.github.handrail.InputError;
import io.github.handrail.Interceptor;
import io.github.handrail.Result;
import jakarta.validation.Validator;
import java.util.List;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Checks each input with the application's validator, inside its interceptors. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(Validator.class)
@ConditionalOnBooleanProperty(name = "handrail.validate-input", matchIfMissing = true)
final class InputValidation {
  @Bean
  RegistryCustomizer handrailValidation(ObjectProvider<Validator> validator, BeanFactory beans) {
    return builder ->
        validator.ifAvailable(
            present -> builder.interceptor(checking(present, new Violations(beans))));
  }

  /** A replay is not checked: its input was valid once, and a date in it may have passed since. */
  private static Interceptor checking(Validator validator, Violations violations) {
    return call -> {
      List<InputError> errors =
          call.context().replaying() ? List.of() : violations.in(call.input(), validator);
      return errors.isEmpty() ? call.proceed() : Result.invalid(errors);
    };
  }
}
