package io.github.handrail.spring;

import io.github.handrail.BaseHandler;
import io.github.handrail.MisuseException;
import java.lang.reflect.Method;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.Pointcut;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.aop.support.ComposablePointcut;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.aop.support.StaticMethodMatcher;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.util.ReflectionUtils;

/**
 * Confines a security rule on a handler's class, such as {@code PreAuthorize}, to the steps of a
 * call. It would otherwise also deny what runs for no caller: the registration, the mapping of a
 * failure, and the hook of a change that is already committed. A rule on the method itself stays.
 */
final class SecuredSteps extends StaticMethodMatcher {
  private static final String SPRING_SECURITY = "org.springframework.security.";
  private static final Set<String> STEPS = Set.of("validate", "authorize", "execute");
  private static final Set<String> NOT_STEPS =
      Set.of("name", "defaultOptions", "mapFailure", "afterCommit");

  private SecuredSteps() {}

  static void narrowRulesOf(@Nullable Object handler) {
    if (handler instanceof Advised proxy && !proxy.isFrozen()) {
      for (Advisor advisor : proxy.getAdvisors()) {
        if (advisor instanceof PointcutAdvisor rule
            && rule.getAdvice().getClass().getName().startsWith(SPRING_SECURITY)) {
          refuseIfBypassed(proxy, rule.getPointcut());
          Pointcut steps =
              new ComposablePointcut(rule.getPointcut()).intersection(new SecuredSteps());
          proxy.replaceAdvisor(rule, new DefaultPointcutAdvisor(steps, rule.getAdvice()));
        }
      }
      narrowRulesOf(AopProxyUtils.getSingletonTarget(proxy));
    }
  }

  /** An interface proxy never sees a protected method, so it would let everyone in. */
  private static void refuseIfBypassed(Advised proxy, Pointcut rule) {
    Class<?> type = AopProxyUtils.ultimateTargetClass(proxy);
    if (AopUtils.isJdkDynamicProxy(proxy)
        && Stream.of(ReflectionUtils.getAllDeclaredMethods(type))
            .filter(method -> STEPS.contains(method.getName()))
            .anyMatch(method -> rule.getMethodMatcher().matches(method, type))) {
      throw new MisuseException(
          type.getName()
              + " has a security rule that its interface proxy would skip. Set"
              + " spring.aop.proxy-target-class=true, or move the rule into authorize.");
    }
  }

  @Override
  public boolean matches(Method method, Class<?> targetClass) {
    return !isOutsideTheSteps(method, targetClass)
        || MergedAnnotations.from(
                AopUtils.getMostSpecificMethod(method, targetClass), SearchStrategy.TYPE_HIERARCHY)
            .stream()
            .map(annotation -> annotation.getType().getName())
            .anyMatch(
                name ->
                    name.startsWith(SPRING_SECURITY)
                        || name.startsWith("jakarta.annotation.security."));
  }

  /** A method of the application's that only shares a name is not exempt. */
  private static boolean isOutsideTheSteps(Method method, Class<?> targetClass) {
    return NOT_STEPS.contains(method.getName())
        && BaseHandler.class.isAssignableFrom(targetClass)
        && ReflectionUtils.findMethod(
                BaseHandler.class, method.getName(), method.getParameterTypes())
            != null;
  }
}
