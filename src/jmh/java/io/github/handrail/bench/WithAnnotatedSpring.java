package io.github.handrail.bench;

import io.micrometer.core.instrument.observation.DefaultMeterObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.annotation.Observed;
import io.micrometer.observation.aop.ObservedAspect;
import io.micrometer.tracing.handler.DefaultTracingObservationHandler;
import io.micrometer.tracing.otel.bridge.EventPublishingContextWrapper;
import io.micrometer.tracing.otel.bridge.OtelCurrentTraceContext;
import io.micrometer.tracing.otel.bridge.OtelTracer;
import io.micrometer.tracing.otel.bridge.Slf4JEventListener;
import io.opentelemetry.context.ContextStorage;
import java.util.function.Consumer;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.EnableAspectJAutoProxy;
import org.springframework.core.annotation.Order;
import org.springframework.core.task.support.ContextPropagatingTaskDecorator;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.config.annotation.method.configuration.EnableMethodSecurity;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.event.TransactionalEventListener;

/**
 * A Spring service as it is usually written, with Micrometer's own telemetry, wired as Spring Boot
 * wires it. Only the thread that built it is signed in.
 */
final class WithAnnotatedSpring implements Contender {
  private final AnnotationConfigApplicationContext context =
      new AnnotationConfigApplicationContext();
  private final Orders orders;

  WithAnnotatedSpring(Rig rig) {
    context.register(Setup.class, Orders.class);
    context.registerBean(Rig.class, () -> rig);
    context.registerBean(Listener.class, () -> new Listener(rig.hook()));
    context.refresh();
    orders = context.getBean(Orders.class);
    SecurityContextHolder.getContext()
        .setAuthentication(new TestingAuthenticationToken(Rig.USER, "", Rig.SCOPE));
  }

  @Override
  public String call(String input) {
    return orders.place(input);
  }

  @Override
  public void close() {
    SecurityContextHolder.clearContext();
    context.close();
  }

  record Placed(String input) {}

  static class Orders {
    private final Rig rig;
    private final ApplicationEventPublisher events;

    Orders(Rig rig, ApplicationEventPublisher events) {
      this.rig = rig;
      this.events = events;
    }

    @PreAuthorize("hasAuthority('" + Rig.SCOPE + "')")
    @Observed(name = "handrail.handler.duration", contextualName = Rig.HANDLER)
    @Transactional
    public String place(String input) {
      if (rig.hook() != null) {
        events.publishEvent(new Placed(input));
      }
      return WithLeanSpring.runInCurrentTransaction(rig, input);
    }
  }

  static class Listener {
    private final Consumer<String> hook;

    Listener(Consumer<String> hook) {
      this.hook = hook;
    }

    @Async
    @Observed(name = "handrail.hook.duration", contextualName = "afterCommit")
    @TransactionalEventListener
    public void on(Placed event) {
      hook.accept(event.input());
    }
  }

  @Configuration(proxyBeanMethods = false)
  @EnableAspectJAutoProxy
  @EnableAsync
  @EnableMethodSecurity
  @EnableTransactionManagement
  static class Setup {
    @Bean
    JdbcTransactionManager transactionManager(Rig rig) {
      return new JdbcTransactionManager(rig.dataSource());
    }

    @Bean
    ThreadPoolTaskExecutor taskExecutor() {
      var executor = new ThreadPoolTaskExecutor();
      executor.setCorePoolSize(Chores.HOOK_THREADS);
      executor.setTaskDecorator(new ContextPropagatingTaskDecorator());
      return executor;
    }

    // The registry is no bean, or Spring Security would add an observation of its own.
    @Bean
    OutsideTheTransaction observedAspect(Rig rig) {
      OtelTracer.EventPublisher mdc = new Slf4JEventListener()::onEvent;
      ContextStorage.addWrapper(new EventPublishingContextWrapper(mdc));
      var tracer =
          new OtelTracer(
              rig.openTelemetry().getTracer("bench"), new OtelCurrentTraceContext(), mdc);
      ObservationRegistry registry = ObservationRegistry.create();
      registry
          .observationConfig()
          .observationHandler(new DefaultTracingObservationHandler(tracer))
          .observationHandler(DefaultMeterObservationHandler.builder(rig.meters()).build());
      return new OutsideTheTransaction(registry);
    }
  }

  /** Puts the commit and the hook inside the span, as they are for the other contenders. */
  @Order(1000)
  static final class OutsideTheTransaction extends ObservedAspect {
    OutsideTheTransaction(ObservationRegistry registry) {
      super(registry);
    }
  }
}
