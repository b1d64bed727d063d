package io.github.handrail.spring;

import io.github.handrail.Interceptor;
import io.github.handrail.Registry;
import io.github.handrail.Transactions;
import io.micrometer.core.instrument.MeterRegistry;
import io.opentelemetry.api.OpenTelemetry;
import javax.sql.DataSource;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import tools.jackson.databind.json.JsonMapper;

/**
 * Makes a {@link Registry} from the application's data source, transaction manager, meters, tracer,
 * mapper and {@link Interceptor} beans, unless the application has one. Every handler bean is
 * registered in it, and its hooks finish before any bean is destroyed.
 */
@AutoConfiguration
@EnableConfigurationProperties(HandrailProperties.class)
public final class HandrailAutoConfiguration {
  HandrailAutoConfiguration() {}

  @Bean
  @ConditionalOnMissingBean
  @DependsOnDatabaseInitialization
  Registry handrailRegistry(
      HandrailProperties properties,
      ObjectProvider<DataSource> dataSource,
      ObjectProvider<MeterRegistry> meters,
      ObjectProvider<OpenTelemetry> openTelemetry,
      ObjectProvider<JsonMapper> mapper,
      ObjectProvider<Interceptor> interceptors,
      ObjectProvider<RegistryCustomizer> customizers) {
    Registry.Builder builder = properties.builder();
    dataSource.ifAvailable(
        pool -> builder.dataSource(pool).idempotency(properties.idempotency().options()));
    meters.ifAvailable(builder::meterRegistry);
    openTelemetry.ifAvailable(builder::openTelemetry);
    mapper.ifAvailable(builder::jsonMapper);
    interceptors.orderedStream().forEach(builder::interceptor);
    customizers.orderedStream().forEach(customizer -> customizer.customize(builder));
    return builder.build();
  }

  @Bean
  static HandlerBeans handrailHandlerBeans(ConfigurableApplicationContext context) {
    return new HandlerBeans(context);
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
