package io.github.handrail.spring;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.hibernate.Transaction;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Hears of a Hibernate commit before the entity listeners do. It is a JTA {@code Synchronization}
 * by proxy, because the module of that interface cannot be read without CDI.
 */
final class CommitListener implements InvocationHandler {
  private static final Integer STATUS_COMMITTED = 3;
  private static final Class<?> TYPE =
      ClassUtils.resolveClassName(
          "jakarta.transaction.Synchronization", Transaction.class.getClassLoader());
  private static final Method REGISTER =
      ClassUtils.getMethod(Transaction.class, "registerSynchronization", TYPE);

  private final Runnable action;

  private CommitListener(Runnable action) {
    this.action = action;
  }

  static void add(Transaction transaction, Runnable action) {
    Object listener =
        Proxy.newProxyInstance(
            TYPE.getClassLoader(), new Class<?>[] {TYPE}, new CommitListener(action));
    ReflectionUtils.invokeMethod(REGISTER, transaction, listener);
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) {
    if (method.getName().equals("afterCompletion") && STATUS_COMMITTED.equals(arguments[0])) {
      action.run();
    }
    return switch (method.getName()) {
      case "equals" -> proxy == arguments[0];
      case "hashCode" -> hashCode();
      case "toString" -> getClass().getName();
      default -> null;
    };
  }
}
