package io.github.handrail;

import static java.util.Objects.requireNonNull;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The values behind a {@link Result.Failure}. A copy changes only before it is handed out. */
final class FailureDetails {
  static final String UNHANDLED = "The call failed unexpectedly.";

  final Status status;
  final boolean retryable;
  final @Nullable Throwable cause;
  final @Nullable String constraint;
  String code;
  String message;
  List<InputError> inputErrors = List.of();
  String traceId = "";
  int index = -1;

  FailureDetails(
      Status status,
      String code,
      String message,
      boolean retryable,
      @Nullable Throwable cause,
      @Nullable String constraint) {
    this.status = status;
    this.code = Checks.notBlank(code, "code");
    this.message = requireNonNull(message, "message");
    this.retryable = retryable;
    this.cause = cause;
    this.constraint = constraint;
  }

  FailureDetails withCode(String code, String message) {
    var copy = new FailureDetails(status, code, message, retryable, cause, constraint);
    copy.inputErrors = inputErrors;
    copy.traceId = traceId;
    copy.index = index;
    return copy;
  }

  FailureDetails withErrors(List<InputError> errors) {
    FailureDetails copy = withCode(code, message);
    copy.inputErrors = List.copyOf(errors);
    return copy;
  }

  FailureDetails withTraceId(String traceId) {
    FailureDetails copy = withCode(code, message);
    copy.traceId = traceId;
    return copy;
  }

  FailureDetails atIndex(int index) {
    FailureDetails copy = withCode(code, "Operation " + index + " failed: " + message);
    copy.index = index;
    return copy;
  }

  Map<String, Object> toProblem() {
    Map<String, Object> problem = new LinkedHashMap<>();
    problem.put("type", "about:blank");
    problem.put("title", status.phrase());
    problem.put("status", status.http());
    // Advice on a misuse is for the developer, not for the client.
    boolean internal = cause != null && code.equals(Status.UNHANDLED_EXCEPTION.name());
    problem.put("detail", internal ? UNHANDLED : message);
    problem.put("code", code);
    problem.put("retryable", retryable);
    if (!traceId.isEmpty()) {
      problem.put("traceId", traceId);
    }
    if (index >= 0) {
      problem.put("index", index);
    }
    if (!inputErrors.isEmpty()) {
      problem.put("errors", inputErrors.stream().map(FailureDetails::members).toList());
    }
    return Collections.unmodifiableMap(problem);
  }

  private static Map<String, String> members(InputError error) {
    Map<String, String> members = new LinkedHashMap<>();
    members.put("pointer", error.pointer());
    members.put("detail", error.message());
    return Collections.unmodifiableMap(members);
  }
}
