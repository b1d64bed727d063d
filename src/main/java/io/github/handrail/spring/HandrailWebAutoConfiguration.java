package io.github.handrail.spring;

import static java.util.Objects.requireNonNull;

import io.github.handrail.CallOptions;
import io.github.handrail.FailureException;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.method.ControllerAdviceBean;
import org.springframework.web.method.annotation.ExceptionHandlerMethodResolver;
import org.springframework.web.method.support.HandlerMethodArgumentResolver;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;
import org.springframework.web.servlet.mvc.method.annotation.ExceptionHandlerExceptionResolver;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerAdapter;

/**
 * Lets a Spring MVC controller take a {@link RequestContext} and {@link CallOptions}, and return a
 * {@link Result} or throw its {@link FailureException}.
 */
@AutoConfiguration
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
@ConditionalOnClass(WebMvcConfigurer.class)
@Import(RequestContexts.class)
public final class HandrailWebAutoConfiguration {
  HandrailWebAutoConfiguration() {}

  /** It has no order, so a resolver of the application's comes first. */
  @Bean
  @ConditionalOnBooleanProperty(name = "handrail.web.parameters", matchIfMissing = true)
  WebMvcConfigurer handrailParameters(ObjectProvider<RequestContextProvider> requests) {
    return new WebMvcConfigurer() {
      @Override
      public void addArgumentResolvers(List<HandlerMethodArgumentResolver> resolvers) {
        resolvers.add(new CallParameters(SingletonSupplier.of(requests::getObject)));
      }
    };
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnBooleanProperty(name = "handrail.web.results", matchIfMissing = true)
  static final class Results {
    /** A configurer could only add a handler after the one that writes any value with 200. */
    @Bean
    static BeanPostProcessor handrailResults() {
      return new BeanPostProcessor() {
        @Override
        public Object postProcessAfterInitialization(Object bean, String name) {
          if (bean instanceof RequestMappingHandlerAdapter adapter) {
            adapter.setReturnValueHandlers(
                ResultResponses.addTo(requireNonNull(adapter.getReturnValueHandlers())));
          }
          return bean;
        }
      };
    }

    @Bean
    WebMvcConfigurer handrailExceptions() {
      return new WebMvcConfigurer() {
        @Override
        public void extendHandlerExceptionResolvers(List<HandlerExceptionResolver> resolvers) {
          Map<ControllerAdviceBean, ExceptionHandlerMethodResolver> advice = new HashMap<>();
          for (HandlerExceptionResolver resolver : resolvers) {
            if (resolver instanceof ExceptionHandlerExceptionResolver methods) {
              methods.setReturnValueHandlers(
                  ResultResponses.addTo(
                      requireNonNull(methods.getReturnValueHandlers()).getHandlers()));
              advice.putAll(methods.getExceptionHandlerAdviceCache());
            }
          }
          resolvers.add(0, new ProblemResponses(advice));
        }
      };
    }
  }
}
