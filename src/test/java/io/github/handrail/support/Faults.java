package io.github.handrail.support;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.Statement;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import javax.sql.DataSource;
import org.junit.jupiter.api.function.Executable;

/**
 * Records the calls on a real data source, its connections and their statements, and runs an action
 * around a chosen one. Wrap the driver to fail beneath a pool, or the pool to fail borrow and
 * close.
 */
public final class Faults {
  /**
   * One JDBC call.
   *
   * @param method such as {@code Connection.commit} or {@code Statement.execute}
   * @param argument the statement's SQL, else the first argument as text, else empty
   */
  public record Step(String method, String argument) {}

  private record Rule(boolean after, Predicate<Step> when, Executable action) {}

  private final Queue<Rule> rules = new ConcurrentLinkedQueue<>();
  private final Queue<Step> steps = new ConcurrentLinkedQueue<>();
  private volatile Connection lastConnection;

  /** Matches a method by its full name, such as {@code Connection.rollback}. */
  public static Predicate<Step> method(String name) {
    return step -> step.method().equals(name);
  }

  /** Matches the execution of SQL that starts with {@code prefix}, in any case. */
  public static Predicate<Step> sql(String prefix) {
    return step ->
        step.method().startsWith("Statement.execute")
            && step.argument().regionMatches(true, 0, prefix, 0, prefix.length());
  }

  /** Matches a commit, by method or as SQL. */
  public static Predicate<Step> commit() {
    return method("Connection.commit").or(sql("commit"));
  }

  /** Also matches a commit that ends a text of queued writes, as on PostgreSQL. */
  public static Predicate<Step> commitAloneOrWithWrites() {
    return commit()
        .or(method("Statement.execute").and(step -> step.argument().endsWith("; commit")));
  }

  /** Matches the rollback of a whole transaction, by method or as SQL. */
  public static Predicate<Step> rollback() {
    return method("Connection.rollback")
        .and(step -> step.argument().isEmpty())
        .or(sql("rollback").and(sql("rollback to").negate()));
  }

  /** An action that throws. */
  public static Executable raise(Throwable fault) {
    return () -> {
      throw fault;
    };
  }

  public DataSource wrap(DataSource real) {
    return (DataSource) spy(DataSource.class, real, "");
  }

  /** Runs {@code action} once, before the next matching step. If it throws, the step is skipped. */
  public void before(Predicate<Step> when, Executable action) {
    rules.add(new Rule(false, when, action));
  }

  /** Runs {@code action} once, after the next matching step that returns normally. */
  public void after(Predicate<Step> when, Executable action) {
    rules.add(new Rule(true, when, action));
  }

  /** Whether every action has run. */
  public boolean isSpent() {
    return rules.isEmpty();
  }

  /** The steps since the last {@link #reset}. */
  public List<Step> steps() {
    return List.copyOf(steps);
  }

  /** The real connection that was handed out last. Calls on it are not recorded. */
  public Connection lastConnection() {
    return lastConnection;
  }

  /** Forgets the recorded steps and the actions that have not run. */
  public void reset() {
    rules.clear();
    steps.clear();
  }

  private Object spy(Class<?> type, Object real, String sql) {
    return Proxy.newProxyInstance(
        Faults.class.getClassLoader(),
        new Class<?>[] {type},
        (proxy, method, args) -> {
          if (method.getDeclaringClass() == Object.class) {
            return method.getName().equals("equals") ? proxy == args[0] : call(real, method, args);
          }
          String owner = real instanceof Statement ? "Statement" : type.getSimpleName();
          String argument = sql.isEmpty() && args != null ? String.valueOf(args[0]) : sql;
          var step = new Step(owner + "." + method.getName(), argument);
          steps.add(step);
          apply(false, step);
          Object result = call(real, method, args);
          if (real instanceof DataSource && result instanceof Connection connection) {
            lastConnection = connection;
          }
          apply(true, step);
          Class<?> returned = method.getReturnType();
          if (Statement.class.isAssignableFrom(returned)) {
            return spy(returned, result, method.getName().startsWith("prepare") ? argument : "");
          }
          return returned == Connection.class ? spy(returned, result, "") : result;
        });
  }

  private void apply(boolean after, Step step) throws Throwable {
    for (Rule rule : List.copyOf(rules)) {
      if (rule.after() == after && rule.when().test(step) && rules.remove(rule)) {
        rule.action().execute();
      }
    }
  }

  private static Object call(Object real, Method method, Object[] args) throws Throwable {
    try {
      return method.invoke(real, args);
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
  }
}
