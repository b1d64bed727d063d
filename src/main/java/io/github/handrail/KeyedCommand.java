package io.github.handrail;

import static java.util.Objects.requireNonNull;

import io.github.handrail.internal.jdbc.GuardException;
import io.github.handrail.internal.keys.Answer;
import io.github.handrail.internal.keys.Key;
import io.github.handrail.internal.keys.Row;
import io.github.handrail.internal.tx.Session;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * A non-transactional handler's key. Its effects cannot be rolled back, so the claim is committed
 * before {@code execute}, and the answer stored afterwards.
 */
final class KeyedCommand<I extends @Nullable Object, O extends @Nullable Object> extends Keyed<I, O>
    implements Session {
  private final Runnable endTurn;
  private final Session autoCommit;
  private final Transaction scratch;
  private boolean concluded;

  /** What the row is to say in the end. Null frees the key. */
  private @Nullable Answer ending;

  KeyedCommand(Call<I, O> call, Frame frame, Key key, Runnable endTurn) {
    super(call, frame, key);
    this.endTurn = endTurn;
    this.autoCommit = requireNonNull(frame.session);
    this.scratch = new Transaction(frame);
  }

  @Override
  void reachDatabase() throws SQLException {
    boolean decided = row() != null;
    claimOnce(
        () -> {
          Duration lease = call.settings.resumeAfter;
          Duration hold = lease != null ? lease : call.remaining().orElse(Answer.DEFAULT_HOLD);
          return claim.makeAlone(lease != null, hold, this::helpPurge);
        });
    Row row = requireNonNull(row());
    if (decided) {
      return;
    } else if (row.isReplay()) {
      frame.session = scratch; // What the interceptors and authorize write is undone.
      frame.beginIfForeign();
    } else {
      // A row that was taken over stands for earlier runs, so it is never freed.
      ending = row.owner() == Row.Owner.THIS_ATTEMPT && isResumable() ? Answer.PAUSED : null;
      frame.session = autoCommit;
      endTurn.run(); // From now on the row holds duplicates off, and only for its time.
    }
  }

  /** Stands in for the frame's session until the claim has decided which that is. */
  @Override
  public Connection connection() throws SQLException {
    reachDatabase();
    return requireNonNull(frame.session).connection();
  }

  @Override
  public Connection loan() throws SQLException {
    reachDatabase();
    return requireNonNull(frame.session).loan();
  }

  /** Runs the call, and then sees to it that the key is not left as running. */
  Result<O> runAndConclude(Callable<Result<O>> work, Runnable releaseConnection) throws Exception {
    frame.session = this;
    Result<O> result = null;
    try {
      result = run(work);
      return result;
    } finally {
      discard(scratch);
      releaseConnection.run();
      if (ending != null && ending.isSuccess() && !call.self.interceptors.isEmpty()) {
        keepOnlyWhatTheCallerGets(result);
      }
      conclude(true);
    }
  }

  /** An interceptor may have held the value back, or changed it, after it was stored. */
  private void keepOnlyWhatTheCallerGets(@Nullable Result<O> result) {
    Answer answer = result instanceof Result.Success<O> success ? storable(success) : unfinished();
    concluded &= answer.equals(ending);
    ending = answer;
  }

  @Override
  Result<O> execute(Callable<Result<O>> execute) throws Exception {
    Answer ifNothingHappened = ending;
    ending = unfinished();
    Result<O> result = execute.call();
    if (result instanceof Result.Success<O> success) {
      ending = storable(success);
    } else if (result.status() != Status.OUTCOME_UNKNOWN && !frame.hasCommitted()) {
      ending = ifNothingHappened;
    }
    return result;
  }

  /** Concludes as early as it can, since an interceptor may be what leads to the database. */
  @Override
  void unwind() {
    conclude(false);
  }

  private Answer unfinished() {
    return isResumable() ? Answer.PAUSED : Answer.ABANDONED;
  }

  private boolean isResumable() {
    return call.settings.resumeAfter != null;
  }

  /** The effects have happened by now, so trouble here is logged and changes no success. */
  private Answer storable(Result.Success<O> success) {
    try {
      return encode(success);
    } catch (RuntimeException e) {
      call.self.telemetry.keyNotConcluded(e);
      return Answer.ABANDONED;
    }
  }

  private void conclude(boolean lastChance) {
    Row row = row();
    // A claim that failed may have been committed even so. A lease would merely run out.
    if (concluded || !(row != null ? row.isOurs() : claim.isInDoubt() && !isResumable())) {
      return;
    }
    Throwable trouble = claim.conclude(ending);
    // A handler that left a transaction open on its connection keeps that from being shared.
    concluded = lastChance || !GuardException.is(trouble, GuardException.Kind.MISUSE);
    if (trouble != null && concluded) {
      call.self.telemetry.keyNotConcluded(trouble);
    }
    frame.spentKey = !isResumable() && (ending != null || trouble != null);
  }
}
