package io.github.handrail.spring;

import io.github.handrail.BaseHandler;
import io.github.handrail.Handler;
import io.github.handrail.Registry;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.SmartInstantiationAwareBeanPostProcessor;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;

/**
 * Registers each handler bean before another bean can get it, and closes the registry while all
 * that the hooks use is still there. It has no order, so it runs after what makes proxies.
 */
final class HandlerBeans
    implements SmartInstantiationAwareBeanPostProcessor,
        SmartInitializingSingleton,
        SmartLifecycle {
  /** Web servers, listeners and executors stop before this phase; clients and pools stop at 0. */
  private static final int PHASE = 1;

  private final ConfigurableApplicationContext context;
  private final Map<String, Object> handedOutEarly = new ConcurrentHashMap<>();

  HandlerBeans(ConfigurableApplicationContext context) {
    this.context = context;
  }

  /** In a circle of beans, the proxy is shown here and only its target after initialization. */
  @Override
  public Object getEarlyBeanReference(Object bean, String name) {
    if (bean instanceof Handler) {
      handedOutEarly.put(name, bean);
    }
    return bean;
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (bean instanceof Handler) {
      Object exposed = handedOutEarly.getOrDefault(name, bean);
      SecuredSteps.narrowRulesOf(exposed);
      if (!ScopedProxyUtils.isScopedTarget(name)) {
        register(exposed);
      }
    }
    return bean;
  }

  /** A class proxy runs {@code handle} itself; an interface proxy passes it to its target. */
  private void register(Object bean) {
    if (bean instanceof BaseHandler<?, ?> handler) {
      context.getBean(Registry.class).register(handler);
      return;
    }
    Object target = AopProxyUtils.getSingletonTarget(bean);
    if (target != null) {
      register(target);
    }
  }

  /** Creates the lazy handlers, which {@code dispatch} could not find otherwise. */
  @Override
  public void afterSingletonsInstantiated() {
    context.getBeansOfType(Handler.class, false, true);
  }

  @Override
  public int getPhase() {
    return PHASE;
  }

  @Override
  public boolean isRunning() {
    return true;
  }

  @Override
  public void start() {}

  /** A context that is only paused or stopped may start again, and a closed registry cannot. */
  @Override
  public void stop() {
    if (context.isClosed()) {
      context.getBeanProvider(Registry.class).forEach(Registry::close);
    }
  }
}
