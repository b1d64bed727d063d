package io.github.handrail;

import com.fasterxml.jackson.annotation.JsonValue;
import io.github.handrail.internal.value.Text;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What became of a call. For an outermost mutation, a {@link Success} is committed and a {@link
 * Failure} wrote nothing, unless its status is {@link Status#OUTCOME_UNKNOWN}. A success in a
 * caller's transaction is {@linkplain Success#provisional() provisional} until that commits.
 *
 * <p>Results are immutable. Their {@code toString} shows neither the value nor the cause. Two are
 * equal if they give the same answer: the trace id, the cause, and whether a success is replayed or
 * provisional do not count.
 */
public sealed interface Result<T extends @Nullable Object> {
  /** Returns a success with no value. */
  @SuppressWarnings("NullAway") // Null is the only Void.
  @CheckReturnValue
  static Result<Void> ok() {
    return ok(null);
  }

  /** Returns a success with status {@link Status#OK}. */
  @CheckReturnValue
  static <T extends @Nullable Object> Result<T> ok(T value) {
    return new Success<>(Status.OK, value, false, "");
  }

  /** Returns a success with status {@link Status#CREATED}. */
  @CheckReturnValue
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
  @CheckReturnValue
  static <T extends @Nullable Object> Failure<T> failure(
      Status status, String code, String message) {
    boolean retryable = status == Status.SERVICE_UNAVAILABLE || status == Status.TOO_MANY_REQUESTS;
    return Failure.of(status, code, message, retryable, null, null);
  }

  private static <T extends @Nullable Object> Failure<T> failure(Status status, String message) {
    return failure(status, status.name(), message);
  }

  /** Returns a {@link Status#VALIDATION_FAILED} failure that lists what is wrong. */
  @CheckReturnValue
  static <T extends @Nullable Object> Failure<T> invalid(List<InputError> errors) {
    return Result.<T>failure(Status.VALIDATION_FAILED, "The input is invalid.").withErrors(errors);
  }

  /** Returns an {@link Status#UNAUTHENTICATED} failure. */
  @CheckReturnValue
  static <T extends @Nullable Object> Failure<T> unauthenticated() {
    return failure(Status.UNAUTHENTICATED, "The caller is not authenticated.");
  }

  /** Returns a {@link Status#FORBIDDEN} failure. */
  @CheckReturnValue
  static <T extends @Nullable Object> Failure<T> forbidden() {
    return forbidden("The caller may not do this.");
  }

  /** Returns a {@link Status#FORBIDDEN} failure with a message for the client. */
  @CheckReturnValue
  static <T extends @Nullable Object> Failure<T> forbidden(String message) {
    return failure(Status.FORBIDDEN, message);
  }

  /** Returns a {@link Status#NOT_FOUND} failure. */
  @CheckReturnValue
  static <T extends @Nullable Object> Failure<T> notFound() {
    return notFound("Not found.");
  }

  /** Returns a {@link Status#NOT_FOUND} failure with a message for the client. */
  @CheckReturnValue
  static <T extends @Nullable Object> Failure<T> notFound(String message) {
    return failure(Status.NOT_FOUND, message);
  }

  /** Returns a {@link Status#CONFLICT} failure. */
  @CheckReturnValue
  static <T extends @Nullable Object> Failure<T> conflict() {
    return conflict("The request conflicts with the current state.");
  }

  /** Returns a {@link Status#CONFLICT} failure with a message for the client. */
  @CheckReturnValue
  static <T extends @Nullable Object> Failure<T> conflict(String message) {
    return failure(Status.CONFLICT, message);
  }

  /** Returns an {@link Status#UNPROCESSABLE} failure with a message for the client. */
  @CheckReturnValue
  static <T extends @Nullable Object> Failure<T> unprocessable(String message) {
    return failure(Status.UNPROCESSABLE, message);
  }

  /** Returns a retryable {@link Status#TOO_MANY_REQUESTS} failure with a message for the client. */
  @CheckReturnValue
  static <T extends @Nullable Object> Failure<T> tooManyRequests(String message) {
    return failure(Status.TOO_MANY_REQUESTS, message);
  }

  /** Returns a retryable {@link Status#SERVICE_UNAVAILABLE} failure with a message. */
  @CheckReturnValue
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
  @CheckReturnValue
  Result<T> withTraceId(String traceId);

  /** Converts a success's value and keeps all else. */
  @CheckReturnValue
  <U extends @Nullable Object> Result<U> map(Function<? super T, ? extends U> mapper);

  /** Returns what {@code next} makes of a success's value. A failure is passed on as it is. */
  @CheckReturnValue
  default <U extends @Nullable Object> Result<U> flatMap(Function<? super T, Result<U>> next) {
    return fold(next, Failure::propagate);
  }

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

  /**
   * Returns a success's value, or throws the exception that caused the failure, even a checked one.
   * It is for callers whose {@code catch} blocks and advice were written before the handler.
   *
   * @throws FailureException for a failure that no throw caused, and for {@link
   *     Status#OUTCOME_UNKNOWN}, whose cause would pass for a rollback
   */
  default T orElseRethrow() {
    if (this instanceof Failure<T> failure && status() != Status.OUTCOME_UNKNOWN) {
      failure.cause().ifPresent(Result::rethrow);
    }
    return orElseThrow();
  }

  @SuppressWarnings("unchecked") // The cast is erased, so any exception passes it.
  private static <X extends Throwable> void rethrow(Throwable cause) throws X {
    throw (X) cause;
  }

  /** A call that did its work. Jackson writes it as its value. */
  final class Success<T extends @Nullable Object> implements Result<T> {
    private final Status status;
    private final T value;
    private final boolean replayed;
    private final String traceId;
    private final boolean provisional;

    Success(Status status, T value, boolean replayed, String traceId) {
      this(status, value, replayed, traceId, false);
    }

    private Success(Status status, T value, boolean replayed, String traceId, boolean provisional) {
      this.provisional = provisional;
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

    /** Tells whether the call ran in its caller's transaction, which may yet roll back. */
    public boolean provisional() {
      return provisional;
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
      return settled(traceId, provisional);
    }

    Success<T> settled(String traceId, boolean provisional) {
      return new Success<>(status, value, replayed, traceId, provisional);
    }

    @Override
    public <U extends @Nullable Object> Result<U> map(Function<? super T, ? extends U> mapper) {
      return new Success<>(status, mapper.apply(value), replayed, traceId, provisional);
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
    public boolean equals(@Nullable Object other) {
      return other instanceof Success<?> that
          && status == that.status
          && Objects.equals(value, that.value);
    }

    @Override
    public int hashCode() {
      return Objects.hash(status, value);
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
    @CheckReturnValue
    public Failure<T> withCode(String code, String message) {
      return new Failure<>(details.withCode(code, message));
    }

    /**
     * Returns this failure with another status. The code, the message, the cause and whether it is
     * retryable stay.
     *
     * @throws IllegalArgumentException if the status is a success
     */
    @CheckReturnValue
    public Failure<T> withStatus(Status status) {
      return new Failure<>(details.withStatus(status));
    }

    /**
     * Returns this failure with one more member in its {@linkplain #toProblem() problem}, which the
     * client sees.
     *
     * @param value anything that the application's JSON mapper can write
     * @throws IllegalArgumentException if the name is blank or one of the problem's own
     */
    @CheckReturnValue
    public Failure<T> withDetail(String name, Object value) {
      return new Failure<>(details.withMember(name, value));
    }

    /**
     * Returns the number of the gRPC status code. It is {@link Status#grpc()}, except that a
     * duplicate is {@code ALREADY_EXISTS} and a timeout is {@code DEADLINE_EXCEEDED}.
     */
    public int grpc() {
      return details.grpc();
    }

    /** Returns this failure, typed for another handler to return. */
    @SuppressWarnings("unchecked") // A failure holds no T.
    @CheckReturnValue
    public <U extends @Nullable Object> Failure<U> propagate() {
      return (Failure<U>) this;
    }

    /**
     * Returns the members of an RFC 9457 {@code application/problem+json} body: {@code type},
     * {@code title}, {@code status}, {@code detail}, {@code code}, {@code retryable} and, where
     * there are any, {@code traceId}, {@code index}, {@code errors} and {@linkplain #withDetail
     * details}. The cause and the constraint stay out.
     */
    @JsonValue
    public Map<String, Object> toProblem() {
      return details.toProblem();
    }

    Failure<T> withErrors(List<InputError> errors) {
      return new Failure<>(details.withErrors(errors));
    }

    Failure<T> causedBy(Throwable cause, @Nullable String constraint) {
      return new Failure<>(details.causedBy(cause, constraint));
    }

    Failure<T> notRetryable() {
      return new Failure<>(details.notRetryable());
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
    public boolean equals(@Nullable Object other) {
      return other instanceof Failure<?> that && details.answer().equals(that.details.answer());
    }

    @Override
    public int hashCode() {
      return details.answer().hashCode();
    }

    @Override
    public String toString() {
      return Text.printable(
          "Failure[" + status() + "/" + code() + ": " + message() + " traceId=" + traceId() + "]");
    }
  }
}
