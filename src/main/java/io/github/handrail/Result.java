package io.github.handrail;

import com.fasterxml.jackson.annotation.JsonValue;
import io.github.handrail.internal.json.Text;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What became of a call. For an outermost mutation, a {@link Success} is committed and a {@link
 * Failure} wrote nothing, unless its status is {@link Status#OUTCOME_UNKNOWN}. A nested call's
 * success is provisional until the outermost call commits.
 *
 * <p>Results are immutable. Their {@code toString} shows neither the value nor the cause.
 */
public sealed interface Result<T extends @Nullable Object> {
  /** Returns a success with no value. */
  @SuppressWarnings("NullAway") // Null is the only Void.
  static Result<Void> ok() {
    return ok(null);
  }

  /** Returns a success with status {@link Status#OK}. */
  static <T extends @Nullable Object> Result<T> ok(T value) {
    return new Success<>(Status.OK, value, false, "");
  }

  /** Returns a success with status {@link Status#CREATED}. */
  static <T extends @Nullable Object> Result<T> created(T value) {
    return new Success<>(Status.CREATED, value, false, "");
  }

  /**
   * Returns a failure. It is retryable if its status is {@link Status#SERVICE_UNAVAILABLE} or
   * {@link Status#TOO_MANY_REQUESTS}.
   *
   * @param code a stable name for programs to match; it is logged, so it must hold no user data
   * @param message text for the client
   * @throws IllegalArgumentException if the status is a success
   */
  static <T extends @Nullable Object> Failure<T> failure(
      Status status, String code, String message) {
    if (status.http() < 400) {
      throw new IllegalArgumentException(
          status + " is no failure: use Result.ok or Result.created");
    }
    boolean retryable = status == Status.SERVICE_UNAVAILABLE || status == Status.TOO_MANY_REQUESTS;
    return Failure.of(status, code, message, retryable, null, null);
  }

  private static <T extends @Nullable Object> Failure<T> failure(Status status, String message) {
    return failure(status, status.name(), message);
  }

  /** Returns a {@link Status#VALIDATION_FAILED} failure that lists what is wrong. */
  static <T extends @Nullable Object> Failure<T> invalid(List<InputError> errors) {
    return Result.<T>failure(Status.VALIDATION_FAILED, "The input is invalid.").withErrors(errors);
  }

  /** Returns an {@link Status#UNAUTHENTICATED} failure. */
  static <T extends @Nullable Object> Failure<T> unauthenticated() {
    return failure(Status.UNAUTHENTICATED, "The caller is not authenticated.");
  }

  /** Returns a {@link Status#FORBIDDEN} failure. */
  static <T extends @Nullable Object> Failure<T> forbidden() {
    return forbidden("The caller may not do this.");
  }

  /** Returns a {@link Status#FORBIDDEN} failure with a message for the client. */
  static <T extends @Nullable Object> Failure<T> forbidden(String message) {
    return failure(Status.FORBIDDEN, message);
  }

  /** Returns a {@link Status#NOT_FOUND} failure. */
  static <T extends @Nullable Object> Failure<T> notFound() {
    return notFound("Not found.");
  }

  /** Returns a {@link Status#NOT_FOUND} failure with a message for the client. */
  static <T extends @Nullable Object> Failure<T> notFound(String message) {
    return failure(Status.NOT_FOUND, message);
  }

  /** Returns a {@link Status#CONFLICT} failure. */
  static <T extends @Nullable Object> Failure<T> conflict() {
    return conflict("The request conflicts with the current state.");
  }

  /** Returns a {@link Status#CONFLICT} failure with a message for the client. */
  static <T extends @Nullable Object> Failure<T> conflict(String message) {
    return failure(Status.CONFLICT, message);
  }

  /** Returns an {@link Status#UNPROCESSABLE} failure with a message for the client. */
  static <T extends @Nullable Object> Failure<T> unprocessable(String message) {
    return failure(Status.UNPROCESSABLE, message);
  }

  /** Returns a retryable {@link Status#TOO_MANY_REQUESTS} failure with a message for the client. */
  static <T extends @Nullable Object> Failure<T> tooManyRequests(String message) {
    return failure(Status.TOO_MANY_REQUESTS, message);
  }

  /** Returns a retryable {@link Status#SERVICE_UNAVAILABLE} failure with a message. */
  static <T extends @Nullable Object> Failure<T> unavailable(String message) {
    return failure(Status.SERVICE_UNAVAILABLE, message);
  }

  /** Returns the outcome. */
  Status status();

  /** Tells whether this is a {@link Success}. */
  default boolean isSuccess() {
    return this instanceof Success;
  }

  /**
   * Returns the id that finds this call in logs and traces: the result's own, else the request's,
   * else the span's, else a random one. It is empty until the result has left a handler.
   */
  String traceId();

  /** Returns this result with a trace id of its own, such as a remote service's. */
  Result<T> withTraceId(String traceId);

  /** Converts a success's value and keeps all else. */
  <U extends @Nullable Object> Result<U> map(Function<? super T, ? extends U> mapper);

  /** Applies one function to a success's value, or the other to a failure. */
  <U extends @Nullable Object> U fold(
      Function<? super T, ? extends U> onSuccess,
      Function<? super Failure<T>, ? extends U> onFailure);

  /**
   * Returns a success's value.
   *
   * @throws FailureException for a failure; a handler that lets it escape returns that failure
   */
  T orElseThrow();

  /** A call that did its work. Jackson writes it as its value. */
  final class Success<T extends @Nullable Object> implements Result<T> {
    private final Status status;
    private final T value;
    private final boolean replayed;
    private final String traceId;

    Success(Status status, T value, boolean replayed, String traceId) {
      this.status = status;
      this.value = value;
      this.replayed = replayed;
      this.traceId = traceId;
    }

    /** Returns the handler's output. */
    @JsonValue
    public T value() {
      return value;
    }

    /** Tells whether this is the stored answer to an earlier call with the same key. */
    public boolean replayed() {
      return replayed;
    }

    @Override
    public Status status() {
      return status;
    }

    @Override
    public String traceId() {
      return traceId;
    }

    @Override
    public Success<T> withTraceId(String traceId) {
      return traced(Text.printable(traceId));
    }

    Success<T> traced(String traceId) {
      return new Success<>(status, value, replayed, traceId);
    }

    @Override
    public <U extends @Nullable Object> Result<U> map(Function<? super T, ? extends U> mapper) {
      return new Success<>(status, mapper.apply(value), replayed, traceId);
    }

    @Override
    public <U extends @Nullable Object> U fold(
        Function<? super T, ? extends U> onSuccess,
        Function<? super Failure<T>, ? extends U> onFailure) {
      return onSuccess.apply(value);
    }

    @Override
    public T orElseThrow() {
      return value;
    }

    @Override
    public String toString() {
      return "Success[" + status + (replayed ? ", replayed" : "") + ", traceId=" + traceId + "]";
    }
  }

  /** A call that did not do its work. Jackson writes it as {@link #toProblem()}. */
  final class Failure<T extends @Nullable Object> implements Result<T> {
    private final FailureDetails details;

    private Failure(FailureDetails details) {
      this.details = details;
    }

    static <T extends @Nullable Object> Failure<T> of(
        Status status,
        String code,
        String message,
        boolean retryable,
        @Nullable Throwable cause,
        @Nullable String constraint) {
      return new Failure<>(new FailureDetails(status, code, message, retryable, cause, constraint));
    }

    /** Returns a stable name for programs to match, such as {@code UNIQUE_VIOLATION}. */
    public String code() {
      return details.code;
    }

    /** Returns text for people. It is never a foreign exception's message. */
    public String message() {
      return details.message;
    }

    /** Returns what is wrong with the input, if that is known. */
    public List<InputError> inputErrors() {
      return details.inputErrors;
    }

    /** Tells whether sending the same request again is safe and may succeed. */
    public boolean retryable() {
      return details.retryable;
    }

    /** Returns the original exception. Its message may quote row data or input. */
    public Optional<Throwable> cause() {
      return Optional.ofNullable(details.cause);
    }

    /** Returns the violated constraint, as the database spells it, if the database names one. */
    public Optional<String> constraint() {
      return Optional.ofNullable(details.constraint);
    }

    /** Returns the zero-based index of the operation that failed a batch. */
    public OptionalInt index() {
      return details.index < 0 ? OptionalInt.empty() : OptionalInt.of(details.index);
    }

    /** Returns this failure in other words. The status and all else stay. */
    public Failure<T> withCode(String code, String message) {
      return new Failure<>(details.withCode(code, message));
    }

    /** Returns this failure, typed for another handler to return. */
    @SuppressWarnings("unchecked") // A failure holds no T.
    public <U extends @Nullable Object> Failure<U> propagate() {
      return (Failure<U>) this;
    }

    /**
     * Returns the members of an RFC 9457 {@code application/problem+json} body: {@code type},
     * {@code title}, {@code status}, {@code detail}, {@code code}, {@code retryable} and, where
     * there are any, {@code traceId}, {@code index} and {@code errors}. The cause and the
     * constraint stay out.
     */
    @JsonValue
    public Map<String, Object> toProblem() {
      return details.toProblem();
    }

    Failure<T> withErrors(List<InputError> errors) {
      return new Failure<>(details.withErrors(errors));
    }

    Failure<T> atIndex(int index) {
      return new Failure<>(details.atIndex(index));
    }

    @Override
    public Status status() {
      return details.status;
    }

    @Override
    public String traceId() {
      return details.traceId;
    }

    @Override
    public Failure<T> withTraceId(String traceId) {
      return new Failure<>(details.withTraceId(Text.printable(traceId)));
    }

    @Override
    public <U extends @Nullable Object> Result<U> map(Function<? super T, ? extends U> mapper) {
      return propagate();
    }

    @Override
    public <U extends @Nullable Object> U fold(
        Function<? super T, ? extends U> onSuccess,
        Function<? super Failure<T>, ? extends U> onFailure) {
      return onFailure.apply(this);
    }

    @Override
    public T orElseThrow() {
      throw new FailureException(this);
    }

    @Override
    public String toString() {
      return Text.printable(
          "Failure[" + status() + "/" + code() + ": " + message() + " traceId=" + traceId() + "]");
    }
  }
}
