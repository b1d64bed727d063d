package io.github.handrail.spring;

import io.github.handrail.FailureMapper;
import io.github.handrail.Interceptor;
import io.github.handrail.Registry;
import io.github.handrail.Transactions;
import io.micrometer.core.instrument.MeterRegistry;
import io.opentelemetry.api.OpenTelemetry;
import java.util.List;
import javax.sql.DataSource;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.core.task.TaskDecorator;
import org.springframework.core.task.support.CompositeTaskDecorator;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.core.context.SecurityContextHolderStrategy;
import org.springframework.transaction.PlatformTransactionManager;
import tools.jackson.databind.json.JsonMapper;

/**
 * Makes a {@link Registry} from the application's data source, transaction manager, meters, tracer,
 * mapper, validator, and {@link Interceptor} and {@link FailureMapper} beans, unless the
 * application has one. Every handler bean is registered in it, and its hooks finish before any bean
 * is destroyed. Hooks get their caller's security context and locale, and pass through the {@link
 * TaskDecorator} beans.
 */
@AutoConfiguration
@EnableConfigurationProperties(HandrailProperties.class)
@Import({SpringFailures.class, InputValidation.class, Tracing.class, RequestContexts.class})
public final class HandrailAutoConfiguration {
  HandrailAutoConfiguration() {}

  @Bean
  @ConditionalOnMissingBean
  @DependsOnDatabaseInitialization
  Registry handrailRegistry(List<RegistryCustomizer> customizers) {
    Registry.Builder builder = Registry.builder();
    customizers.forEach(customizer -> customizer.customize(builder));
    return builder.build();
  }

  @Bean
  @Order(Ordered.HIGHEST_PRECEDENCE)
  RegistryCustomizer handrailSettings(
      HandrailProperties properties,
      ObjectProvider<DataSource> dataSource,
      ObjectProvider<MeterRegistry> meters,
      ObjectProvider<OpenTelemetry> openTelemetry,
      ObjectProvider<JsonMapper> mapper,
      ObjectProvider<Tracing.Bridge> tracing,
      ObjectProvider<Interceptor> interceptors,
      ObjectProvider<FailureMapper> failureMappers,
      ObjectProvider<TaskDecorator> taskDecorators,
      ObjectProvider<Security> security) {
    return builder -> {
      properties.applyTo(builder);
      dataSource.ifAvailable(
          pool -> builder.dataSource(pool).idempotency(properties.idempotency().options()));
      meters.ifAvailable(builder::meterRegistry);
      openTelemetry.ifAvailable(builder::openTelemetry);
      mapper.ifAvailable(builder::jsonMapper);
      tracing.forEach(bridge -> bridge.addTo(builder));
      interceptors.orderedStream().forEach(builder::interceptor);
      failureMappers.orderedStream().forEach(builder::failureMapper);
      if (properties.propagateContext()) {
        security.ifAvailable(present -> builder.hookDecorator(present::withUser));
        builder.hookDecorator(HookContext::withLocale);
        // Composed as Boot composes them for its own executors.
        builder.hookDecorator(
            new CompositeTaskDecorator(taskDecorators.orderedStream().toList())::decorate);
      }
    };
  }

  @Bean
  static HandlerProxies handrailHandlerProxies(ConfigurableListableBeanFactory beans) {
    return new HandlerProxies(beans);
  }

  @Bean
  static HandlerBeans handrailHandlerBeans(ConfigurableApplicationContext context) {
    return new HandlerBeans(context);
  }

  /** Carries the caller's user to its hooks, in an application that has Spring Security. */
  interface Security {
    Runnable withUser(Runnable hook);
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(SecurityContextHolder.class)
  static final class WithSecurity {
    @Bean
    Security handrailSecurity(ObjectProvider<SecurityContextHolderStrategy> holder) {
      var users = new Users(holder);
      return hook -> HookContext.Security.withUser(users.holder(), hook);
    }
  }

  /** Apart, so that the rest loads in an application that has no spring-jdbc. */
  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(JdbcTransactionManager.class)
  static final class Jdbc {
    @Bean
    @Order(Ordered.HIGHEST_PRECEDENCE)
    RegistryCustomizer handrailTransactions(
        ObjectProvider<DataSource> dataSource, ObjectProvider<PlatformTransactionManager> manager) {
      return builder -> dataSource.ifAvailable(pool -> builder.transactions(over(pool, manager)));
    }

    /** Without a manager, JdbcTemplate would commit each statement past the call's transaction. */
    private static Transactions over(
        DataSource pool, ObjectProvider<PlatformTransactionManager> manager) {
      return SpringTransactions.of(
          manager.getIfAvailable(() -> new JdbcTransactionManager(pool)), pool);
    }
  }
}
