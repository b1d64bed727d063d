package io.github.handrail;

import static java.util.Objects.requireNonNull;

import io.github.handrail.internal.jdbc.KeyTable;
import io.github.handrail.internal.jdbc.KeyTable.Owner;
import io.github.handrail.internal.jdbc.KeyTable.Row;
import io.github.handrail.internal.jdbc.Lease;
import io.github.handrail.internal.jdbc.SqlFault;
import io.github.handrail.internal.json.JsonException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One attempt's claim on an idempotency key: it runs the handler, or answers from the key's row.
 */
final class KeyClaim<I extends @Nullable Object, O extends @Nullable Object> {
  private static final int SETTLE_MILLIS = 5_000;
  // Besides OK and CREATED, the outcomes of a non-transactional handler's row.
  private static final String RUNNING = "RUNNING";
  private static final String ABANDONED = "ABANDONED";

  private final Call<I, O> call;
  private final Duration duplicateWait;
  private final KeyTable table;
  private final long expiresAt;
  private volatile long waitingSince; // The watchdog reads it.
  private boolean connected;
  private @Nullable Answer unsent;

  KeyClaim(Call<I, O> call, IdempotencyKey key) {
    this.call = call;
    this.duplicateWait = key.options.duplicateWait;
    this.expiresAt = System.nanoTime() + key.options.retention.toNanos();
    this.table =
        new KeyTable(call.services.database, key.options.retention, key.hash, key.fingerprint);
  }

  /** Claims the key in a mutation's own transaction, so that both commit or neither does. */
  Result<O> runIn(Transaction transaction) throws Exception {
    Row row =
        await(
            () -> {
              transaction.close(); // Each try needs a fresh transaction.
              try {
                return claim(transaction.unguarded(), Status.OK.name());
              } catch (SQLException e) {
                transaction.close(); // The failed try must not outrank the verdict on the wait.
                throw e;
              }
            });
    if (row.owner() != Owner.NOBODY) {
      return replay(row);
    }
    Result<O> result = Steps.run(call);
    // The row as claimed already says "OK, with no value".
    if (result instanceof Result.Success<O> success
        && (success.status() != Status.OK || success.value() != null)) {
      transaction.guard().checkWhole();
      Answer answer = encode(success);
      Lease lease = transaction.lease();
      if (lease != null && table.canStoreWithCommit(lease)) {
        unsent = answer;
      } else {
        table.store(transaction.unguarded(), answer.outcome, answer.output);
      }
    }
    return result;
  }

  /** Commits, if storing the output was left to travel with the commit. */
  boolean commitWithOutput(Transaction transaction) throws SQLException {
    if (unsent == null) {
      return false;
    }
    table.storeAndCommit(requireNonNull(transaction.lease()), unsent.outcome, unsent.output);
    return true;
  }

  /**
   * Finds out what became of an unanswered commit, by claiming the key again. It stays on the
   * caller's thread, by which a routing data source may choose the database.
   */
  Result<O> settle(Result<O> ours, Throwable commitError) {
    long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(SETTLE_MILLIS);
    BooleanSupplier late = () -> System.nanoTime() - deadline >= 0;
    boolean interrupted = false;
    Row row = null;
    for (long pause = 1; row == null && !late.getAsBoolean(); pause = Math.min(2 * pause, 200)) {
      interrupted |= Interrupts.suspend();
      try (Lease lease = call.lease()) {
        lease.limitSilence(SETTLE_MILLIS);
        lease.begin(false, Lease.DEFAULT_ISOLATION);
        row = table.claim(lease.connection(), Status.OK.name(), late);
      } catch (Throwable stillNoAnswer) {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(pause));
      }
    }
    Interrupts.resume(interrupted);
    if (row == null) {
      return Failures.unknown(commitError, true);
    } else if (row.owner() != Owner.THIS_ATTEMPT && System.nanoTime() - expiresAt >= 0) {
      // The row may have been committed and then purged, so that a retry would run again.
      return Failures.unknown(commitError, false);
    }
    return switch (row.owner()) {
      case THIS_ATTEMPT -> ours;
      case NOBODY -> Failures.notCommitted(commitError);
      case SAME_INPUT, OTHER_INPUT -> replay(row);
    };
  }

  /** Runs a non-transactional handler at most once, under a claim that is committed first. */
  Result<O> runAlone() throws Exception {
    Row row = await(this::claimAlone);
    if (row.owner() != Owner.NOBODY && row.owner() != Owner.THIS_ATTEMPT) {
      return replay(row);
    }
    Result<O> result = null;
    try {
      result = Boundary.autoCommit(call);
      return result;
    } finally {
      conclude(result);
    }
  }

  private @Nullable Row claimAlone() throws SQLException {
    try (Lease lease = call.lease()) {
      lease.begin(false, Lease.DEFAULT_ISOLATION);
      Row row = claim(lease.connection(), RUNNING);
      if (row == null || row.owner() != Owner.NOBODY) {
        return row;
      }
      try {
        lease.commit();
        return row;
      } catch (SQLException unanswered) {
        return null; // The next try knows the row by its token, if it was committed.
      }
    }
  }

  /** The effects have happened by now, so trouble here is logged and changes no result. */
  private void conclude(@Nullable Result<O> result) {
    Answer answer = new Answer(ABANDONED, null);
    try {
      answer = result instanceof Result.Success<O> success ? encode(success) : answer;
    } catch (RuntimeException e) {
      call.self.telemetry.keyNotConcluded(e);
    }
    boolean interrupted = Interrupts.suspend();
    try (Lease lease = call.lease()) {
      lease.useAutoCommit();
      if (result instanceof Result.Failure<O>
          && result.status() != Status.OUTCOME_UNKNOWN
          && !call.threw) {
        table.free(lease.connection());
      } else {
        table.store(lease.connection(), answer.outcome, answer.output);
      }
    } catch (Throwable e) {
      call.self.telemetry.keyNotConcluded(e);
    } finally {
      Interrupts.resume(interrupted);
    }
  }

  /** Tries until the key is no longer in another call's hands, or the wait runs out. */
  private Row await(Try claim) throws SQLException {
    waitingSince = System.nanoTime();
    for (int attempt = 0; ; attempt++) {
      try {
        Row row = claim.run();
        if (row != null && !isRunningElsewhere(row)) {
          return row;
        }
      } catch (SQLException e) {
        // Waiters can deadlock with each other, and the database's own lock wait may be shorter.
        SqlFault fault = SqlFault.in(e);
        if (fault != SqlFault.CONFLICT && fault != SqlFault.TIMEOUT) {
          throw e;
        }
      }
      if (mustGiveUp() || !Retry.pause(call, attempt)) {
        call.checkNotStopped();
        throw new FailureException(
            Result.Failure.of(
                Status.CONFLICT,
                "IDEMPOTENCY_IN_FLIGHT",
                "A call with this idempotency key is still running.",
                true,
                null,
                null));
      }
    }
  }

  private @Nullable Row claim(Connection connection, String outcome) throws SQLException {
    if (!connected) {
      // Time spent waiting for the pool says nothing about a duplicate.
      connected = true;
      waitingSince = System.nanoTime();
    }
    return table.claim(connection, outcome, this::mustGiveUp);
  }

  private boolean mustGiveUp() {
    return call.isStopped() || System.nanoTime() - waitingSince >= duplicateWait.toNanos();
  }

  private static boolean isRunningElsewhere(Row row) {
    return row.owner() == Owner.SAME_INPUT && row.outcome().equals(RUNNING);
  }

  private Result<O> replay(Row row) {
    if (row.owner() == Owner.OTHER_INPUT) {
      return Result.failure(
          Status.UNPROCESSABLE,
          "IDEMPOTENCY_KEY_REUSED",
          "This idempotency key was already used with a different input.");
    } else if (row.outcome().equals(ABANDONED)) {
      return Result.failure(
          Status.OUTCOME_UNKNOWN,
          "IDEMPOTENCY_ABANDONED",
          "The first call with this idempotency key left no answer, and will not be run again.");
    }
    return new Result.Success<>(Status.valueOf(row.outcome()), decode(row.output()), true, "");
  }

  private Answer encode(Result.Success<O> success) {
    O value = success.value();
    try {
      byte[] output =
          value == null
              ? null
              : call.self.handler instanceof Batch batch
                  ? call.services.json().writeOutputs(batch.bindings(call.input), (List<?>) value)
                  : call.self.binding().writeOutput(value);
      return new Answer(success.status().name(), output);
    } catch (JsonException e) {
      throw IdempotencyKey.refusal(call, "has an output that cannot be stored for a replay", e);
    }
  }

  @SuppressWarnings({"unchecked", "NullAway"}) // It is read as the handler's output type.
  private O decode(byte @Nullable [] output) {
    try {
      return output == null
          ? null
          : (O)
              (call.self.handler instanceof Batch batch
                  ? call.services.json().readOutputs(batch.bindings(call.input), output)
                  : call.self.binding().readOutput(output));
    } catch (JsonException e) {
      throw IdempotencyKey.refusal(call, "cannot read the output stored under this key", e);
    }
  }

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Answer(String outcome, byte @Nullable [] output) {}

  private interface Try {
    /** Returns null to be tried again. */
    @Nullable Row run() throws SQLException;
  }
}
