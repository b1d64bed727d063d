package io.github.handrail.contract;

import java.lang.reflect.Method;
import java.util.Arrays;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.LifecycleMethodExecutionExceptionHandler;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;
import org.junit.platform.commons.support.ReflectionSupport;
import org.opentest4j.TestAbortedException;

/**
 * Surefire knows a test only by its database's class, even if it is nested. This starts each
 * failure's message with the file and line of the test, and lets a run pick one topic: {@code
 * -Dtest=PostgresContractTest -Dtopic=CommitContract}.
 */
public final class Topics
    implements ExecutionCondition,
        TestExecutionExceptionHandler,
        LifecycleMethodExecutionExceptionHandler {

  @Override
  public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
    String topic = System.getProperty("topic");
    if (topic == null || context.getTestMethod().isEmpty()) {
      return ConditionEvaluationResult.enabled(null);
    }
    Class<?> source =
        ReflectionSupport.tryToLoadClass(
                context.getRequiredTestClass().getPackageName() + "." + topic)
            .getNonNullOrThrow(e -> new IllegalArgumentException("No topic is named " + topic, e));
    // By name, so that a stack's own version of a test counts too.
    String test = context.getRequiredTestMethod().getName();
    return Arrays.stream(source.getDeclaredMethods()).map(Method::getName).anyMatch(test::equals)
        ? ConditionEvaluationResult.enabled(null)
        : ConditionEvaluationResult.disabled("Not in " + topic);
  }

  @Override
  public void handleTestExecutionException(ExtensionContext context, Throwable thrown)
      throws Throwable {
    throw located(context.getRequiredTestMethod(), thrown);
  }

  /** A leaked connection shows only after the test. */
  @Override
  public void handleAfterEachMethodExecutionException(ExtensionContext context, Throwable thrown)
      throws Throwable {
    throw located(context.getRequiredTestMethod(), thrown);
  }

  private static Throwable located(Method test, Throwable thrown) {
    if (thrown instanceof TestAbortedException) {
      return thrown;
    }
    Class<?> topic = test.getDeclaringClass();
    StackTraceElement[] frames =
        Arrays.stream(thrown.getStackTrace())
            .filter(frame -> frame.getClassName().equals(topic.getName()))
            .toArray(StackTraceElement[]::new);
    String line = frames.length == 0 ? "" : ":" + frames[0].getLineNumber();
    String place = "(" + topic.getSimpleName() + ".java" + line + ") ";
    Throwable located =
        thrown instanceof AssertionError
            ? new AssertionError(place + thrown.getMessage(), thrown)
            : new RuntimeException(place + thrown, thrown);
    located.setStackTrace(frames);
    return located;
  }
}
