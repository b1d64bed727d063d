package io.github.handrail;

import static java.util.Objects.requireNonNullElse;

import io.github.handrail.internal.dialect.Causes;
import io.github.handrail.internal.dialect.Dialects;
import io.github.handrail.internal.dialect.SqlFault;
import io.github.handrail.internal.jdbc.GuardException;
import io.github.handrail.internal.value.Frameworks;
import io.github.handrail.internal.value.ValueException;
import java.io.InterruptedIOException;
import java.nio.channels.ClosedByInterruptException;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** The table of what a throw becomes. A failure's message is never a foreign exception's. */
final class Failures {

  private enum Row {
    OUTCOME_UNKNOWN(Status.OUTCOME_UNKNOWN, "The change may or may not have been saved."),
    CANCELED(Status.CANCELED, "The caller canceled the call."),
    DOWNSTREAM_TIMEOUT(Status.SERVICE_UNAVAILABLE, "Something that the call depends on timed out."),
    DEADLINE_EXCEEDED(Status.SERVICE_UNAVAILABLE, "The call ran out of time."),
    UNIQUE_VIOLATION(Status.CONFLICT, "Such a record already exists."),
    FOREIGN_KEY_VIOLATION(Status.CONFLICT, "A related record is missing or still in use."),
    NOT_NULL_VIOLATION(Status.VALIDATION_FAILED, "A required value is missing."),
    CHECK_VIOLATION(Status.VALIDATION_FAILED, "A value is not allowed."),
    VALUE_OUT_OF_RANGE(Status.VALIDATION_FAILED, "A value is too long or too large."),
    TRANSACTION_CONFLICT(Status.CONFLICT, "The call collided with another one."),
    CONCURRENCY_CONFLICT(Status.CONFLICT, "The record has changed since it was read."),
    DB_TIMEOUT(Status.SERVICE_UNAVAILABLE, "The database took too long."),
    DB_UNAVAILABLE(Status.SERVICE_UNAVAILABLE, "The database is unavailable."),
    UNHANDLED_EXCEPTION(Status.UNHANDLED_EXCEPTION, FailureDetails.UNHANDLED);

    final Status status;
    final String message;

    Row(Status status, String message) {
      this.status = status;
      this.message = message;
    }

    <T extends @Nullable Object> Result.Failure<T> from(Throwable cause) {
      boolean retryable = status == Status.SERVICE_UNAVAILABLE || this == TRANSACTION_CONFLICT;
      return Result.Failure.of(
          status, name(), message, retryable, cause, Dialects.constraintName(cause));
    }
  }

  private Failures() {}

  /**
   * Initializes the classes that only a failure needs. If that first happened with the stack nearly
   * full, they would stay unusable until the JVM restarts.
   */
  static void initialize() {
    var sample = new SQLException();
    Row.DB_TIMEOUT.from(sample);
    rowByClass(List.of(sample));
    row(requireNonNullElse(SqlFault.in(sample), SqlFault.TIMEOUT), false);
  }

  /** Maps a throw from before the commit was sent, or from a commit that was refused. */
  static <T extends @Nullable Object> Result.Failure<T> of(Call<?, ?> call, Throwable thrown) {
    Result.Failure<T> passing = passing(thrown);
    if (passing != null) {
      return passing;
    }
    if (thrown instanceof Error) {
      return unhandled(thrown);
    }
    Row row = row(call, thrown);
    boolean stopped = row == Row.CANCELED || row == Row.DEADLINE_EXCEEDED;
    Result.Failure<?> mapped = stopped ? null : mapped(call, thrown);
    if (mapped != null) {
      return mapped.causedBy(thrown, Dialects.constraintName(thrown)).propagate();
    }
    return row == Row.UNHANDLED_EXCEPTION ? unhandled(thrown) : row.from(thrown);
  }

  private static Result.@Nullable Failure<?> mapped(Call<?, ?> call, Throwable thrown) {
    for (Throwable cause : Causes.of(thrown)) {
      for (FailureMapper mapper : call.self.services.failureMappers) {
        try {
          Result.Failure<?> failure = mapper.map(cause);
          if (failure != null) {
            return failure;
          }
        } catch (Throwable e) {
          call.self.telemetry.mapFailureFailed(e);
        }
      }
    }
    return null;
  }

  private static Row row(Call<?, ?> call, Throwable thrown) {
    List<Throwable> chain = Causes.of(thrown);
    if (isOwnInterrupt(chain)) {
      // Throwing it cleared the flag, which the caller must still see.
      Thread.currentThread().interrupt();
      return Row.CANCELED;
    }
    SqlFault fault = chain.stream().anyMatch(Failures::isMisread) ? null : SqlFault.in(thrown);
    Row row = fault != null ? row(fault, call.isReadOnly()) : rowByClass(chain);
    // A cancel surfaces as a timeout, or as a lost connection; any other error stands as it is.
    if (row.status != Status.SERVICE_UNAVAILABLE) {
      return row;
    } else if (call.isCanceled()) {
      return Row.CANCELED;
    }
    return call.nanosLeft() <= 0 ? Row.DEADLINE_EXCEEDED : row;
  }

  private static Row row(SqlFault fault, boolean query) {
    return switch (fault) {
      case UNIQUE -> Row.UNIQUE_VIOLATION;
      case FOREIGN_KEY -> Row.FOREIGN_KEY_VIOLATION;
      case NOT_NULL -> Row.NOT_NULL_VIOLATION;
      case CHECK -> Row.CHECK_VIOLATION;
      case OUT_OF_RANGE -> Row.VALUE_OUT_OF_RANGE;
      case CONFLICT -> Row.TRANSACTION_CONFLICT;
      case TIMEOUT -> Row.DB_TIMEOUT;
      case UNAVAILABLE -> Row.DB_UNAVAILABLE;
      // A query's own transaction is read-only. Anything else has met a server that was demoted.
      case READ_ONLY -> query ? Row.UNHANDLED_EXCEPTION : Row.DB_UNAVAILABLE;
    };
  }

  private static Row rowByClass(List<Throwable> chain) {
    for (Throwable cause : chain) {
      if (cause instanceof CancellationException
          || cause instanceof InterruptedException
          || cause instanceof InterruptedIOException
          || Frameworks.isTimeout(cause)) {
        return Row.DOWNSTREAM_TIMEOUT;
      } else if (Frameworks.isOptimisticLockFailure(cause)) {
        return Row.CONCURRENCY_CONFLICT;
      }
    }
    return Row.UNHANDLED_EXCEPTION;
  }

  private static boolean isMisread(Throwable e) {
    return Arrays.stream(e.getSuppressed())
        .anyMatch(note -> GuardException.is(note, GuardException.Kind.MISREAD));
  }

  private static boolean isOwnInterrupt(List<Throwable> chain) {
    for (Throwable cause : chain) {
      if (cause instanceof ExecutionException || cause instanceof CompletionException) {
        return false; // What follows happened on another thread.
      } else if (cause instanceof InterruptedException
          || cause instanceof ClosedByInterruptException) {
        return true;
      }
    }
    return false;
  }

  /** Only the library's own advice replaces the fixed text. */
  static <T extends @Nullable Object> Result.Failure<T> unhandled(Throwable thrown) {
    Result.Failure<T> failure = Row.UNHANDLED_EXCEPTION.from(thrown);
    for (Throwable cause : Causes.of(thrown)) {
      if (cause instanceof MisuseException
          || GuardException.is(cause, GuardException.Kind.MISUSE)) {
        return failure.withCode(failure.code(), String.valueOf(cause.getMessage()));
      }
    }
    return failure;
  }

  /** The commit was sent and not answered. With a key, sending the request again is safe. */
  static <T extends @Nullable Object> Result.Failure<T> unknown(Throwable cause, boolean hasKey) {
    Row row = Row.OUTCOME_UNKNOWN;
    return Result.Failure.of(row.status, row.name(), row.message, hasKey, cause, null);
  }

  /** The commit was not answered, but is now known not to have happened. */
  static <T extends @Nullable Object> Result.Failure<T> notCommitted(Throwable cause) {
    return Row.DB_UNAVAILABLE.from(cause);
  }

  /** Returns something to throw that becomes exactly this failure. */
  static FailureException refusal(Status status, String code, String message) {
    return new FailureException(Result.failure(status, code, message));
  }

  /** Past a limit the request is at fault; otherwise it is the handler's types. */
  static RuntimeException refusal(ValueException e, String problem) {
    String detail = String.valueOf(e.getMessage());
    return e.tooLarge()
        ? refusal(Status.PAYLOAD_TOO_LARGE, Status.PAYLOAD_TOO_LARGE.name(), detail)
        : new MisuseException(problem + ". " + detail);
  }

  /** Returns the failure that something in the chain has already decided, such as a nested call. */
  static <T extends @Nullable Object> Result.@Nullable Failure<T> passing(Throwable thrown) {
    if (!(thrown instanceof Error)) {
      for (Throwable cause : Causes.of(thrown)) {
        if (cause instanceof FailureException carrier) {
          return carrier.failure().propagate();
        }
        boolean keyed = GuardException.is(cause, GuardException.Kind.ENDED_WITH_KEY);
        if (keyed || GuardException.is(cause, GuardException.Kind.TRANSACTION_ENDED)) {
          return Failures.<T>unknown(cause, keyed)
              .withCode(Row.OUTCOME_UNKNOWN.name(), String.valueOf(cause.getMessage()));
        }
      }
    }
    return null;
  }

  static boolean isConflict(Throwable thrown) {
    return SqlFault.in(origin(thrown)) == SqlFault.CONFLICT;
  }

  static boolean stemsFrom(Throwable thrown, Throwable source) {
    return Causes.of(origin(thrown)).contains(origin(source));
  }

  /** Looks behind a failure that is being passed up, to what was first thrown. */
  private static Throwable origin(Throwable thrown) {
    Result.Failure<Object> passing = passing(thrown);
    Throwable behind = passing == null ? thrown : passing.cause().orElse(thrown);
    return behind.equals(thrown) ? thrown : origin(behind);
  }
}
