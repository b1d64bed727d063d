package io.github.handrail;

import io.github.handrail.internal.jdbc.Threads;
import io.github.handrail.internal.telemetry.Telemetry;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Shows the results of a registry's outermost calls to {@link Interceptor#afterCall}. */
final class AfterCall {
  /** Why a thread's calls are not shown. */
  private enum Inside {
    /** It is in {@code afterCall}, and {@code close} is waiting for the call that it follows. */
    ADMITTED_CALL,
    /** It is in {@code afterCall} of a refused call, or in a hook that stems from either. */
    OTHER
  }

  @SuppressWarnings("ThreadLocalUsage") // One for each registry, and null between calls.
  private final ThreadLocal<@Nullable Inside> inside = new ThreadLocal<>();

  private final Services services;
  private final List<Interceptor> interceptors;

  AfterCall(Services services, List<Interceptor> interceptors) {
    this.services = services;
    this.interceptors = interceptors;
  }

  /** Shows the result of a call that was turned away before it started, and returns it. */
  <R extends Result<?>> R refused(
      String handler, @Nullable Object input, RequestContext request, R result) {
    show(handler, input, request, result, false);
    return result;
  }

  /** Does nothing for a nested call, or for one that {@code afterCall} caused. */
  void show(
      String handler,
      @Nullable Object input,
      RequestContext request,
      Result<?> result,
      boolean admitted) {
    if (interceptors.isEmpty() || isRunning() || isInTransaction()) {
      return;
    }
    inside.set(admitted ? Inside.ADMITTED_CALL : Inside.OTHER);
    try {
      for (Interceptor interceptor : interceptors) {
        // With the interrupt set aside, a call that it canceled can still be recorded.
        Threads.cleanUp(
            () -> interceptor.afterCall(handler, input, request, result),
            e -> Telemetry.afterCallFailed(services.sinks, result.traceId(), e));
      }
    } finally {
      inside.set(null);
    }
  }

  /** Runs the hook of a call that {@code afterCall} made. Showing its calls could never end. */
  void runUnseen(Runnable hook) {
    inside.set(Inside.OTHER);
    try {
      hook.run();
    } finally {
      inside.set(null);
    }
  }

  boolean isRunning() {
    return !interceptors.isEmpty() && inside.get() != null;
  }

  boolean isRunningForAdmittedCall() {
    return !interceptors.isEmpty() && inside.get() == Inside.ADMITTED_CALL;
  }

  private boolean isInTransaction() {
    for (Frame frame = Frame.current(); frame != null; frame = frame.parent) {
      if (frame.services() == services && frame.session instanceof Transaction) {
        return true;
      }
    }
    return false;
  }
}
