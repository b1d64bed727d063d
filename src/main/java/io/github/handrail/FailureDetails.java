package io.github.handrail;

import static java.util.Objects.requireNonNull;

import io.github.handrail.internal.value.Checks;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The values behind a {@link Result.Failure}. A copy changes only before it is handed out. */
final class FailureDetails {
  static final String UNHANDLED = "The call failed unexpectedly.";

  private static final Set<String> OWN_MEMBERS =
      Set.of(
          "type", "title", "status", "detail", "code", "retryable", "traceId", "index", "errors");
  private static final int GRPC_DEADLINE_EXCEEDED = 4;
  private static final int GRPC_ALREADY_EXISTS = 6;

  final Status status;

  @Nullable Throwable cause;
  @Nullable String constraint;
  boolean retryable;
  String code;
  String message;
  List<InputError> inputErrors = List.of();
  String traceId = "";
  int index = -1;
  private Map<String, Object> added = Map.of();

  FailureDetails(
      Status status,
      String code,
      String message,
      boolean retryable,
      @Nullable Throwable cause,
      @Nullable String constraint) {
    if (status.http() < 400) {
      throw new IllegalArgumentException(
          status + " is no failure: use Result.ok or Result.created");
    }
    this.status = status;
    this.code = Checks.notBlank(code, "code");
    this.message = requireNonNull(message, "message");
    this.retryable = retryable;
    this.cause = cause;
    this.constraint = constraint;
  }

  FailureDetails withCode(String code, String message) {
    return copy(status, code, message);
  }

  FailureDetails withStatus(Status status) {
    return copy(status, code, message);
  }

  private FailureDetails copy(Status status, String code, String message) {
    var copy = new FailureDetails(status, code, message, retryable, cause, constraint);
    copy.inputErrors = inputErrors;
    copy.traceId = traceId;
    copy.index = index;
    copy.added = added;
    return copy;
  }

  FailureDetails withMember(String name, Object value) {
    if (OWN_MEMBERS.contains(Checks.notBlank(name, "name"))) {
      throw new IllegalArgumentException(name + " is a member of every problem: use another name");
    }
    FailureDetails copy = withCode(code, message);
    copy.added = new LinkedHashMap<>(added);
    copy.added.put(name, requireNonNull(value, "value"));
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

  FailureDetails causedBy(Throwable cause, @Nullable String constraint) {
    FailureDetails copy = withCode(code, message);
    copy.cause = cause;
    copy.constraint = constraint;
    return copy;
  }

  FailureDetails notRetryable() {
    FailureDetails copy = withCode(code, message);
    copy.retryable = false;
    return copy;
  }

  FailureDetails atIndex(int index) {
    FailureDetails copy = withCode(code, "Operation " + index + " failed: " + message);
    copy.index = index;
    return copy;
  }

  int grpc() {
    if (status == Status.CONFLICT && code.equals("UNIQUE_VIOLATION")) {
      return GRPC_ALREADY_EXISTS;
    }
    boolean late = status == Status.SERVICE_UNAVAILABLE && code.equals("DEADLINE_EXCEEDED");
    return late ? GRPC_DEADLINE_EXCEEDED : status.grpc();
  }

  /** Returns the values that count when failures are compared. */
  List<Object> answer() {
    return List.of(status, code, message, retryable, inputErrors, index, added);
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
    problem.putAll(added);
    return Collections.unmodifiableMap(problem);
  }

  private static Map<String, String> members(InputError error) {
    Map<String, String> members = new LinkedHashMap<>();
    members.put("pointer", error.pointer());
    members.put("detail", error.message());
    return Collections.unmodifiableMap(members);
  }
}
