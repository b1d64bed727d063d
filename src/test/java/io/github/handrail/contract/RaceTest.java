package io.github.handrail.contract;

import static io.github.handrail.contract.Rig.assertSuccess;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.CallOptions;
import io.github.handrail.Cancellation;
import io.github.handrail.HandlerOptions;
import io.github.handrail.Result;
import io.github.handrail.Status;
import io.github.handrail.contract.Rig.Op;
import io.github.handrail.support.Database;
import io.github.handrail.support.Faults;
import io.github.handrail.support.Signal;
import io.github.handrail.support.TestDatabase;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Races a cancel or an interrupt against the end of a call, a thousand times on each database. */
@Timeout(value = 10, unit = TimeUnit.MINUTES)
class RaceTest {
  private static final int RACES = 1_000;
  private static final int DRIVER_RACES = 100;

  /** One race: a call that inserts {@code id}, and a stop that comes after {@code delayNanos}. */
  private interface Race {
    Result<Void> run(int id, long delayNanos) throws Exception;
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "HSQLDB")
  void aCancelNeverHitsAnotherStatementOrDisownsACommit(Database kind) throws Exception {
    try (TestDatabase db = kind.open();
        Rig rig = open(db)) {
      String busy = Dialect.counting(kind, 5_000);
      Op op = rig.handler().insertsId().does(ctx -> rig.query(ctx, busy)).register();
      Op bystander =
          rig.handler()
              .options(HandlerOptions.query())
              .does(ctx -> rig.query(ctx, busy))
              .register();

      Map<Status, List<Integer>> ids =
          run(
              (id, delay) -> {
                var cancellation = Cancellation.create();
                var canceller =
                    Background.start(
                        () -> {
                          LockSupport.parkNanos(delay);
                          cancellation.cancel();
                          return null;
                        });
                Result<Void> result =
                    op.call(id, CallOptions.defaults().withCancellation(cancellation));
                assertSuccess(bystander.call(0));
                canceller.join();
                return result;
              });

      assertThat(ids).containsOnlyKeys(Status.OK, Status.CANCELED);
      rig.assertRowsAndHooks(ids.get(Status.OK).toArray(Integer[]::new));
    }
  }

  /** Above, few statements last until the watchdog's next look. Here each waits for it. */
  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "HSQLDB")
  void aCancelThatReachesTheDriverAsTheStatementEndsHitsNoOther(Database kind) throws Exception {
    try (TestDatabase db = kind.open();
        Rig rig = open(db)) {
      Faults jdbc = rig.faultsAbovePool();
      String busy = Dialect.counting(kind, 5_000);
      Op op = rig.handler().insertsId().does(ctx -> rig.query(ctx, busy)).register();
      var random = new Random(17);
      // PostgreSQL's statements are cancelled through their connection.
      String cancelStep =
          kind == Database.POSTGRESQL ? "Statement.getConnection" : "Statement.cancel";

      for (int id = 0; id < DRIVER_RACES; id++) {
        var cancellation = Cancellation.create();
        var canceling = new Signal();
        long delayNanos = random.nextInt(3_000_000);
        jdbc.before(
            Faults.sql(busy),
            () -> {
              cancellation.cancel();
              canceling.await();
            });
        jdbc.before(
            Faults.method(cancelStep),
            () -> {
              canceling.fire();
              LockSupport.parkNanos(delayNanos);
            });

        Rig.assertFailure(
            op.call(-1, CallOptions.defaults().withCancellation(cancellation)), "CANCELED");
        assertSuccess(op.call(id));
        assertThat(jdbc.isSpent()).isTrue();
      }

      rig.assertRowsAndHooks(IntStream.range(0, DRIVER_RACES).boxed().toArray(Integer[]::new));
    }
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "HSQLDB")
  @EnabledForJreRange(min = JRE.JAVA_21)
  void interruptingAVirtualThreadAroundTheCommitGivesATrueResult(Database kind) throws Exception {
    try (TestDatabase db = kind.open();
        Rig rig = open(db)) {
      var executing = new AtomicReference<Signal>();
      Op op =
          rig.handler()
              .insertsId()
              .validate(
                  id -> {
                    executing.get().fire();
                    return List.of();
                  })
              .register();

      Map<Status, List<Integer>> ids =
          run(
              (id, delay) -> {
                executing.set(new Signal());
                var call = Background.startVirtual(() -> op.call(id));
                executing.get().await();
                LockSupport.parkNanos(delay);
                call.interrupt();
                return call.join();
              });

      List<Integer> unknown = ids.getOrDefault(Status.OUTCOME_UNKNOWN, List.of());
      assertThat(ids.keySet())
          .isSubsetOf(
              Status.OK, Status.CANCELED, kind.isServer() ? Status.OUTCOME_UNKNOWN : Status.OK);
      assertThat(rig.hooks()).isEqualTo(ids.get(Status.OK));
      assertThat(rig.rows()).filteredOn(id -> !unknown.contains(id)).isEqualTo(ids.get(Status.OK));
    }
  }

  /** With one connection, the next statement is always where a late cancel would land. */
  private static Rig open(TestDatabase db) {
    Rig.createTables(db);
    var rig = new Rig(db, true, new Stack());
    rig.usePoolOfOne();
    return rig;
  }

  /** Keeps the delay where each side wins half the time, whatever the machine's speed. */
  private static Map<Status, List<Integer>> run(Race race) throws Exception {
    Map<Status, List<Integer>> ids = new HashMap<>();
    var random = new Random(17);
    double delayNanos = 1e6;
    for (int id = 0; id < RACES; id++) {
      Result<Void> result = race.run(id, (long) (delayNanos * 2 * random.nextDouble()));
      ids.computeIfAbsent(result.status(), status -> new ArrayList<>()).add(id);
      delayNanos *= result.isSuccess() ? 0.95 : 1.05;
    }
    return ids;
  }
}
