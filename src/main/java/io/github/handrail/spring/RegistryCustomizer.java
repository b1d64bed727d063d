package io.github.handrail.spring;

import io.github.handrail.Registry;

/** A bean that adjusts the auto-configured registry, where no property does. */
@FunctionalInterface
public interface RegistryCustomizer {
  /** Called once, after the properties and the application's beans have been applied. */
  void customize(Registry.Builder builder);
}
