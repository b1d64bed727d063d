package io.github.handrail.spring;

import io.github.handrail.HandlerOptions;
import io.github.handrail.IdempotencyOptions;
import io.github.handrail.Registry;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/** Null leaves the builder's default. {@code spring-configuration-metadata.json} describes each. */
@ConfigurationProperties("handrail")
record HandrailProperties(
    @Nullable Duration timeout,
    @Nullable Duration shutdownGrace,
    boolean logExceptionMessages,
    @DefaultValue("true") boolean propagateContext,
    @DefaultValue Idempotency idempotency) {

  void applyTo(Registry.Builder builder) {
    builder.logExceptionMessages(logExceptionMessages);
    if (timeout != null) {
      builder.defaults(HandlerOptions.defaults().withTimeout(timeout));
    }
    if (shutdownGrace != null) {
      builder.shutdownGrace(shutdownGrace);
    }
  }

  record Idempotency(boolean createTable, @Nullable Duration retention) {
    IdempotencyOptions options() {
      IdempotencyOptions options = IdempotencyOptions.defaults().withCreateTable(createTable);
      return retention == null ? options : options.withRetention(retention);
    }
  }
}
