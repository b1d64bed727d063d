package io.github.handrail.spring;

import io.github.handrail.Registry;
import io.github.handrail.testing.TestRegistry;
import java.util.List;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.ApplicationListener;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.test.context.event.BeforeTestMethodEvent;

/** Takes the registry from a {@link TestRegistry}, for {@link AutoConfigureHandrail}. */
@AutoConfiguration(before = HandrailAutoConfiguration.class)
@ConditionalOnMissingBean(Registry.class)
final class HeldHooksAutoConfiguration {
  @Bean(destroyMethod = "") // HandlerBeans closes its registry.
  @DependsOnDatabaseInitialization
  TestRegistry handrailTestRegistry(List<RegistryCustomizer> customizers) {
    return TestRegistry.create(builder -> customizers.forEach(each -> each.customize(builder)));
  }

  @Bean
  Registry handrailHeldRegistry(TestRegistry held) {
    return held.registry();
  }

  /** Tests share a context, and one test's hooks must not reach the next. */
  @Bean
  ApplicationListener<BeforeTestMethodEvent> handrailLoseHooksBetweenTests(TestRegistry held) {
    return event -> held.loseHooks();
  }

  @Bean
  ApplicationListener<ContextClosedEvent> handrailLoseHooksAtTheEnd(TestRegistry held) {
    return event -> held.loseHooks();
  }
}
