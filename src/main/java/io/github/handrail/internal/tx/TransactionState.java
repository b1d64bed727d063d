package io.github.handrail.internal.tx;

import io.github.handrail.internal.jdbc.GuardException;
import org.jspecify.annotations.Nullable;

/**
 * Whether a transaction can still commit. It is <i>whole</i> until something goes wrong; then it
 * has <i>failed</i>, which a savepoint may undo, or is <i>lost</i>, which nothing can.
 *
 * <p>Drivers do not reliably report either: after a swallowed error, {@code commit()} may return
 * normally and commit nothing, or commit only what ran after a deadlock. But an exception always
 * comes first, so the first one is kept here.
 */
public final class TransactionState {
  /** In rising order of what it takes to be whole again. */
  private enum Damage {
    /** Failed: any savepoint undoes it. */
    ERROR,
    /** Failed: only the end of the nested call that did it undoes it. */
    MISUSE,
    /** Failed: nothing undoes it, but the handler may still return a failure of its own. */
    ROLLBACK_ONLY,
    LOST,
    /** Lost, and some of its work may have been committed. */
    IN_DOUBT
  }

  private record Broken(Damage damage, Throwable cause) {}

  // Null while whole. A thread that is refused the connection writes it too.
  private volatile @Nullable Broken broken;

  public void fail(Throwable cause) {
    boolean misuse = GuardException.is(cause, GuardException.Kind.MISUSE);
    worsen(misuse ? Damage.MISUSE : Damage.ERROR, cause);
  }

  public void markRollbackOnly(Throwable cause) {
    worsen(Damage.ROLLBACK_ONLY, cause);
  }

  /** Records that the whole transaction is gone. That outranks whatever the handler returns. */
  public void lose(Throwable cause) {
    worsen(Damage.LOST, cause);
  }

  /** Records that it is gone, and may have committed in part. That outranks any other loss. */
  void doubt(Throwable cause) {
    worsen(Damage.IN_DOUBT, cause);
  }

  /** The first cause stands, unless the new one is beyond any savepoint. */
  private synchronized void worsen(Damage damage, Throwable cause) {
    Broken old = broken;
    if (old == null || (!isUndoable(damage) && damage.compareTo(old.damage) > 0)) {
      broken = new Broken(damage, cause);
    }
  }

  private static boolean isUndoable(Damage damage) {
    return damage.compareTo(Damage.ROLLBACK_ONLY) < 0;
  }

  /**
   * Rolling back to the handler's own savepoint clears an SQL error, but not a misuse such as
   * calling {@code commit()}. Undoing a whole nested call clears both.
   */
  synchronized void rolledBack(boolean wholeCall) {
    Broken old = broken;
    if (old != null && (old.damage == Damage.ERROR || (wholeCall && isUndoable(old.damage)))) {
      broken = null;
    }
  }

  /** Returns why it is not whole, if it is not. */
  public @Nullable Throwable cause() {
    Broken now = broken;
    return now == null ? null : now.cause;
  }

  /** Returns why it is lost, if it is. */
  public @Nullable Throwable loss() {
    Broken now = broken;
    return now != null && now.damage.compareTo(Damage.LOST) >= 0 ? now.cause : null;
  }

  public void checkWhole() throws GuardException {
    check(cause());
  }

  public void checkNotLost() throws GuardException {
    check(loss());
  }

  private static void check(@Nullable Throwable cause) throws GuardException {
    if (cause != null) {
      throw GuardException.doomed(cause);
    }
  }
}
