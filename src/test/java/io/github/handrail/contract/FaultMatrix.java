package io.github.handrail.contract;

import static io.github.handrail.contract.Rig.swallow;
import static io.github.handrail.support.Faults.raise;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.github.handrail.HandlerOptions;
import io.github.handrail.Result;
import io.github.handrail.Status;
import io.github.handrail.contract.Rig.Op;
import io.github.handrail.support.Faults;
import io.github.handrail.support.Faults.Step;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Records the JDBC steps of one call, with a nested success and a nested failure, and then repeats
 * the call with each fault just before and just after each step.
 */
final class FaultMatrix {
  private static final List<Supplier<Throwable>> FAULTS =
      List.of(
          () -> new SQLException("injected", "HY000"),
          () -> new LinkageError("injected"),
          () -> new IllegalStateException("injected"));

  /** What the pool does on its own account and at its own times. */
  private static final String HOUSEKEEPING =
      "DataSource.*|Connection.(isValid|isClosed|close|.etNetworkTimeout)";

  private final Rig rig;
  private final boolean abovePool;
  private final boolean jpa;
  private final List<Supplier<Throwable>> faults;
  private final Faults jdbc;
  private final Op op;

  /** The ids that the handlers were told they had written. */
  private final List<Integer> written = new ArrayList<>();

  FaultMatrix(Rig rig, boolean abovePool, boolean commits) {
    this.rig = rig;
    this.jpa = rig.stack instanceof JpaStack;
    this.abovePool = abovePool;
    // An unchecked fault costs a new connection, so the second kind runs in one matrix of the four.
    faults = abovePool && commits ? FAULTS : FAULTS.subList(0, 2);
    rig.usePoolOfOne();
    jdbc = abovePool ? rig.faultsAbovePool() : rig.faultsBeneathPool();
    Op succeeding = rig.handler().insertsId().register();
    Op failing = rig.handler().insertsId().returns((id, ctx) -> Result.conflict()).register();
    op =
        rig.handler()
            .insertsId()
            .returns(
                (id, ctx) -> {
                  written.add(id);
                  // A careless caller is the harder case: it goes on whatever happened.
                  swallow(() -> succeeding.call(2).map(done -> written.add(2)));
                  swallow(() -> failing.call(3));
                  return commits ? Result.ok() : Result.conflict();
                })
            .options(HandlerOptions.mutation().withIsolation(Connection.TRANSACTION_SERIALIZABLE))
            .register();
  }

  void run() {
    List<Step> steps = stepsOfAHealthyCall();
    assertThat(steps)
        .anyMatch(Faults.commit().or(Faults.rollback()))
        .anyMatch(Faults.sql("insert"));
    List<String> broken = new ArrayList<>();
    for (int index = 0; index < steps.size(); index++) {
      for (Supplier<Throwable> fault : faults) {
        for (boolean after : List.of(false, true)) {
          var cell = new Cell(steps, index, after, fault.get());
          if (cell.isFair()) {
            Throwable lie = catchThrowable(cell::check);
            if (lie != null) {
              broken.add(cell + ": " + lie);
            }
          }
        }
      }
    }
    assertThat(broken).isEmpty();
  }

  private List<Step> stepsOfAHealthyCall() {
    // The first call also opens the connection and learns about the database.
    for (int i = 0; i < 2; i++) {
      jdbc.reset();
      op.call(1);
      rig.clear();
    }
    return jdbc.steps().stream()
        .filter(step -> abovePool || !step.method().matches(HOUSEKEEPING))
        .toList();
  }

  private final class Cell {
    private final Step step;
    private final long earlierOfItsKind;
    private final boolean partOfCommit;
    private final boolean afterCommit;
    private final boolean after;
    private final Throwable fault;

    Cell(List<Step> steps, int index, boolean after, Throwable fault) {
      this.step = steps.get(index);
      this.earlierOfItsKind =
          steps.stream().limit(index).filter(Faults.method(step.method())).count();
      // A commit sent as SQL takes three steps: create, execute, close.
      int commit = steps.stream().takeWhile(Faults.commit().negate()).toList().size();
      // Hibernate's commit goes on to restore auto-commit, and lets an Error from that escape.
      boolean inHibernatesCommit = jpa && index == commit + 1 && fault instanceof Error;
      this.partOfCommit =
          commit < steps.size()
              && (inHibernatesCommit
                  || Math.abs(index - commit) <= (Faults.sql("").test(steps.get(commit)) ? 1 : 0));
      this.afterCommit = index > commit || (index == commit && after);
      this.after = after;
      this.fault = fault;
    }

    /** Leaves out the cells where the fault itself loses the connection. */
    boolean isFair() {
      return !step.method().equals(after ? "DataSource.getConnection" : "Connection.close");
    }

    void check() throws SQLException {
      rig.clear();
      written.clear();
      // A discarded connection's replacement must not take the fault.
      rig.pool().getConnection().close();
      var seen = new AtomicInteger();
      Predicate<Step> when =
          Faults.method(step.method()).and(match -> seen.getAndIncrement() == earlierOfItsKind);
      if (after) {
        jdbc.after(when, raise(fault));
      } else {
        jdbc.before(when, raise(fault));
      }

      var result = new AtomicReference<Result<Void>>();
      Throwable thrown = catchThrowable(() -> result.set(op.call(1)));

      boolean struck = jdbc.isSpent();
      jdbc.reset();
      assertThat(struck).as("the fault struck").isTrue();
      rig.commitAsTheNextBorrower();
      if (thrown != null) {
        assertThat(thrown).isInstanceOf(Error.class).isSameAs(fault);
      }
      if (partOfCommit) {
        rig.assertUnknown(
            result.get(), afterCommit ? written.toArray(Integer[]::new) : new Integer[0]);
      } else if (afterCommit) {
        rig.assertCommitted(result.get(), 1, 2);
      } else if (thrown != null) {
        rig.assertRowsAndHooks();
      } else {
        assertThat(result.get().status()).isNotEqualTo(Status.OUTCOME_UNKNOWN);
        // A fault in a nested call can leave its caller free to commit.
        rig.assertAllOrNothing(result.get(), written.toArray(Integer[]::new));
      }
    }

    @Override
    public String toString() {
      return fault.getClass().getSimpleName()
          + (after ? " after " : " before ")
          + step
          + " #"
          + earlierOfItsKind;
    }
  }
}
