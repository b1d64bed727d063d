package io.github.handrail;

import io.github.handrail.internal.hooks.WaitingHooks;
import io.github.handrail.internal.keys.Key;
import io.github.handrail.internal.tx.AutoCommit;
import java.sql.SQLWarning;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** The boundary of a non-transactional handler: each statement commits by itself. */
final class Command<I extends @Nullable Object, O extends @Nullable Object> extends Boundary<I, O> {

  Command(Call<I, O> call, Frame frame) {
    super(call, frame);
  }

  @Override
  Result<O> enclose(Callable<Result<O>> work, @Nullable Key key) throws Exception {
    call.checkNotStopped();
    AutoCommit session = frame.useAutoCommit(call);
    Result<O> result;
    boolean threw = true;
    try (session) {
      result =
          key == null
              ? work.call()
              : new KeyedCommand<>(call, frame, key, this::endTurn)
                  .runAndConclude(work, session::close);
      threw = frame.phase == Frame.Phase.THREW;
    } finally {
      frame.session = null;
      // After a throw there is no telling what happened, which binds the callers too.
      if (session.hasWritten() || (threw && frame.executed)) {
        frame.noteCommit();
      }
    }
    SQLWarning doubt = session.doubt();
    return doubt != null && result.isSuccess() ? Failures.unknown(doubt, false) : result;
  }

  /** A retry must not repeat effects. */
  @Override
  Result<O> judge(Result<O> result) {
    if (!(result instanceof Result.Failure<O> failure) || !failure.retryable()) {
      return result;
    }
    boolean resumes = call.settings.resumeAfter != null && call.key != null;
    boolean mayHaveActed = frame.executed && frame.hasCommitted();
    return frame.spentKey || (mayHaveActed && !resumes) ? failure.notRetryable() : failure;
  }

  @Override
  @Nullable WaitingHooks waitingHooks() {
    return null;
  }
}
