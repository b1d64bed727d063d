package io.github.handrail.spring;

import io.github.handrail.Handler;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.aop.framework.ProxyConfig;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/**
 * Keeps Spring from warning that a handler's class proxy cannot intercept {@code handle}. That
 * method is final on purpose: it runs on the proxy, so that advice applies to each step inside the
 * transaction. Spring skips its check for an "optimized" proxy, and where class proxies are made
 * anyway, that setting has no other effect. So it is on while a handler is being proxied.
 */
final class HandlerProxies implements BeanPostProcessor {
  private final ConfigurableListableBeanFactory beans;
  private final Set<String> initializing = new HashSet<>();
  private List<ProxyConfig> switchedOn = List.of();

  HandlerProxies(ConfigurableListableBeanFactory beans) {
    this.beans = beans;
  }

  @Override
  public Object postProcessBeforeInitialization(Object bean, String name) {
    if (bean instanceof Handler) {
      begin(name, existingMakers());
    }
    return bean;
  }

  /** Having no order, this runs after what makes proxies. */
  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (bean instanceof Handler) {
      end(name);
    }
    return bean;
  }

  private List<ProxyConfig> existingMakers() {
    return Stream.of(beans.getBeanNamesForType(ProxyConfig.class, false, false))
        .map(beans::getSingleton)
        .filter(ProxyConfig.class::isInstance)
        .map(ProxyConfig.class::cast)
        .toList();
  }

  private synchronized void begin(String name, List<ProxyConfig> makers) {
    if (initializing.add(name) && initializing.size() == 1) {
      switchedOn =
          makers.stream()
              .filter(maker -> maker.isProxyTargetClass() && !maker.isOptimize())
              .toList();
      switchedOn.forEach(maker -> maker.setOptimize(true));
    }
  }

  private synchronized void end(String name) {
    if (initializing.remove(name) && initializing.isEmpty()) {
      switchedOn.forEach(maker -> maker.setOptimize(false));
    }
  }
}
