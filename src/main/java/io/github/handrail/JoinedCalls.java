package io.github.handrail;

import io.github.handrail.internal.hooks.WaitingHooks;
import io.github.handrail.internal.jdbc.Eviction;
import io.github.handrail.internal.jdbc.Lease;
import io.github.handrail.internal.jdbc.Threads;
import io.github.handrail.internal.tx.Mark;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The hooks of one registry's calls in someone else's transaction, until that ends. The registry's
 * {@code close} waits for it.
 *
 * <p>An owner may report a commit that saved nothing, after its own code swallowed an error. So the
 * number of calls is also {@linkplain Mark marked} in the transaction, and read back at its end.
 */
final class JoinedCalls implements Transactions.Follower {
  final WaitingHooks hooks = new WaitingHooks();
  private final Services services;
  private final Mark mark;

  /** For each call that succeeded and has hooks, the position of its first. */
  private final List<Integer> kept = new ArrayList<>();

  private final IdentityHashMap<Object, Integer> keptAtSavepoint = new IdentityHashMap<>();

  /** The owner's connection, once a call has used it. */
  private @Nullable Lease lease;

  private boolean checked;
  private boolean unfit;

  JoinedCalls(Services services) {
    this.services = services;
    mark = new Mark(System.identityHashCode(services));
    services.admission.inside.begin();
  }

  /** Forgets the calls whose work is gone, which the next call's mark would otherwise cover. */
  void beforeCall(Lease owners) throws SQLException {
    lease = owners;
    dropWhatWasUndone(owners);
  }

  private void dropWhatWasUndone(Lease owners) throws SQLException {
    if (!kept.isEmpty()) {
      keepOnly(mark.read(owners, kept.size()));
    }
  }

  /** Marks a call's success in the transaction. Its hooks are those from {@code firstHook} on. */
  void keep(Lease owners, int firstHook) throws SQLException {
    mark.write(owners, kept.size() + 1);
    kept.add(firstHook);
  }

  private void keepOnly(int count) {
    if (kept.size() > count) {
      hooks.dropAfter(kept.get(count));
      kept.subList(count, kept.size()).clear();
      keptAtSavepoint.replaceAll((savepoint, before) -> Math.min(before, count));
    }
  }

  /** The owner may still commit on the connection, but the pool must not lend it again. */
  void discardAfterEnd(Lease owners) {
    lease = owners;
    unfit = true;
  }

  @Override
  public void savepoint(Object savepoint) {
    keptAtSavepoint.put(savepoint, kept.size());
  }

  @Override
  public void rollbackTo(Object savepoint) {
    keepOnly(keptAtSavepoint.getOrDefault(savepoint, 0));
  }

  @Override
  public void beforeEnd() {
    Lease owners = lease;
    if (owners != null) {
      // An error here means that the transaction cannot commit, which is its owner's to report.
      Threads.cleanUp(() -> dropWhatWasUndone(owners), e -> keepOnly(0));
      checked = true;
    }
  }

  @Override
  public void afterEnd(boolean committed) {
    try {
      if (lease != null) {
        boolean inDoubt = committed && lease.doubtAboutCommit(lease.connection) != null;
        if (committed && checked && !inDoubt) {
          hooks.submit();
        }
        if (unfit || inDoubt) {
          Eviction.discard(lease.database.pool, lease.connection, null);
        }
      }
    } catch (Throwable e) {
      services.onReleaseFailure.accept(e);
    } finally {
      hooks.dropAfter(0);
      hooks.releasePlaces();
      services.admission.leave();
    }
  }
}
