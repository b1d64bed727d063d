package io.github.handrail.contract;

import static io.github.handrail.contract.Rig.assertSuccess;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.handrail.CallOptions;
import io.github.handrail.Cancellation;
import io.github.handrail.HandlerOptions;
import io.github.handrail.Result;
import io.github.handrail.contract.Rig.Op;
import io.github.handrail.support.Faults;
import io.github.handrail.support.Relay;
import io.github.handrail.support.Relay.Mishap;
import io.github.handrail.support.Relay.Trap;
import io.github.handrail.support.Signal;
import io.github.handrail.support.Sql;
import io.github.handrail.support.TestDatabase;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the network can do to a call, on PostgreSQL, MariaDB and MySQL. */
public interface ServerContract extends SessionContract {
  @Test
  default void reportsACutBeforeTheLastStatementAsUnavailable(Rig rig) {
    rig.usePoolOfOne();
    Relay relay = rig.useRelay();
    Op inner =
        rig.handler()
            .insertsId()
            .does(
                ctx -> {
                  relay.cutAll();
                  rig.insert(ctx, 3);
                })
            .register();

    rig.assertUnavailable(inner.call(1), "DB_UNAVAILABLE");
    rig.assertUnavailable(
        rig.handler().insertsId().does(ctx -> inner.call(2)).call(1), "DB_UNAVAILABLE");
    rig.assertCommitted(rig.handler().insertsId().call(4), 4);
  }

  @Test
  default void reportsAServerThatIsDownAsUnavailable(Rig rig) {
    rig.configurePool(config -> config.setConnectionTimeout(250));
    Relay relay = rig.useRelay();
    Op op = rig.handler().insertsId().register();
    relay.close();

    rig.assertUnavailable(op.call(1), "DB_UNAVAILABLE");
  }

  /** No driver tells this apart from a lost reply. */
  @Test
  default void reportsACutThatOnlyTheCommitNoticesAsUnknown(Rig rig) {
    Relay relay = rig.useRelay();
    // A registry's first commit asks the server a question beforehand, and would notice the cut
    // there.
    rig.handler().does(Dialect.read(rig)).call(0).orElseThrow();

    rig.assertUnknown(rig.handler().insertsId().does(ctx -> relay.cutAll()).call(1));
  }

  @Test
  default void reportsALostCommitRequestAsUnknown(Rig rig) {
    Relay relay = rig.useRelay();

    rig.assertUnknown(
        rig.handler().insertsId().does(ctx -> relay.atNextCommit(Mishap.DROP_REQUEST)).call(1));
    rig.assertCommitted(rig.handler().insertsId().call(1), 1);
  }

  @Test
  default void reportsALostCommitReplyAsUnknown(Rig rig) {
    Relay relay = rig.useRelay();

    rig.assertUnknown(
        rig.handler().insertsId().does(ctx -> relay.atNextCommit(Mishap.DROP_REPLY)).call(1), 1);
  }

  @Test
  default void reportsACommitThatLandsAfterTheCallAsUnknown(Rig rig) {
    Relay relay = rig.useRelay();
    var trap = new AtomicReference<Trap>();

    Result<Void> result =
        rig.handler()
            .insertsId()
            .does(ctx -> trap.set(relay.atNextCommit(Mishap.DELIVER_LATE)))
            .call(1);

    rig.assertUnknown(result);
    trap.get().release();
    trap.get().answered().await();
    rig.assertUnknown(result, 1);
  }

  @Test
  default void succeedsWhenTheCutComesAfterTheCommit(Rig rig) {
    Relay relay = rig.useRelay();
    Faults jdbc = rig.faultsAbovePool();
    Op op =
        rig.handler()
            .insertsId()
            .does(ctx -> jdbc.after(Faults.commit(), relay::cutAll))
            .options(HandlerOptions.mutation().withIsolation(Connection.TRANSACTION_SERIALIZABLE))
            .register();

    rig.assertCommitted(op.call(1), 1);
    assertThat(jdbc.isSpent()).isTrue();
  }

  @Test
  default void keepsTheHandlersFailureWhenTheCutComesBeforeTheRollback(Rig rig) {
    Relay relay = rig.useRelay();
    Op op =
        rig.handler()
            .insertsId()
            .returns(
                (id, ctx) -> {
                  relay.cutAll();
                  return Result.notFound();
                })
            .register();

    rig.assertRolledBack(op.call(1), "NOT_FOUND");
  }

  @Test
  default void waitsForACommitInFlightDespiteCancelAndInterrupt(Rig rig) throws Exception {
    Relay relay = rig.useRelay();
    Op op = rig.handler().insertsId().register();
    var cancellation = Cancellation.create();
    Trap trap = relay.atNextCommit(Mishap.STALL);
    var call =
        Background.start(() -> op.call(1, CallOptions.defaults().withCancellation(cancellation)));

    trap.sprung().await();
    cancellation.cancel();
    call.interrupt();
    trap.release();

    rig.assertCommitted(call.join(), 1);
  }

  /** An interrupt closes a virtual thread's socket, and the server commits all the same. */
  @Test
  @EnabledForJreRange(min = JRE.JAVA_21)
  default void reportsACommitThatInterruptingAVirtualThreadCutOffAsUnknown(Rig rig)
      throws Exception {
    Relay relay = rig.useRelay();
    Op op = rig.handler().insertsId().register();
    Trap trap = relay.atNextCommit(Mishap.STALL);
    var call = Background.startVirtual(() -> op.call(1));

    trap.sprung().await();
    call.interrupt();
    Result<Void> result = call.join();
    trap.release();
    trap.answered().await();

    rig.assertUnknown(result, 1);
  }

  @Test
  @EnabledForJreRange(min = JRE.JAVA_21)
  default void reportsAStatementThatInterruptingAVirtualThreadCutOffAsCanceled(Rig rig)
      throws Exception {
    Faults jdbc = rig.faultsAbovePool();
    Op op = rig.handler().insertsId().does(ctx -> rig.update(ctx, Dialect.credit(1))).register();
    jdbc.before(Faults.sql("update"), () -> Thread.currentThread().interrupt());

    try (Connection rival = Dialect.lockAccount(rig)) {
      rig.assertRolledBack(Background.startVirtual(() -> op.call(1)).join(), "CANCELED");
      rival.rollback();
    }
  }

  @Test
  default void breaksALockWaitAtTheDeadline(Rig rig) throws Exception {
    Dialect.setLockTimeout(rig, 600_000);
    Op op = rig.handler().insertsId().does(ctx -> rig.update(ctx, Dialect.credit(1))).register();
    CallOptions brief = CallOptions.defaults().withTimeout(Duration.ofMillis(200));

    try (Connection rival = Dialect.lockAccount(rig)) {
      rig.assertUnavailable(Background.start(() -> op.call(1, brief)).join(), "DEADLINE_EXCEEDED");
      rival.rollback();
    }
  }

  @Test
  default void makesNoMoreRoundTripsThanRawJdbc(Rig rig) throws Exception {
    rig.usePoolOfOne();
    Relay relay = rig.useRelay();
    Op op = rig.handler().insertsId().register();
    var ids = new AtomicInteger();
    CallOptions stoppable =
        CallOptions.defaults().withTimeout(Signal.PATIENCE).withCancellation(Cancellation.create());

    long raw =
        fewestRoundTrips(
            relay,
            () -> {
              try (Connection connection = rig.pool().getConnection()) {
                if (connection.getAutoCommit()) {
                  connection.setAutoCommit(false);
                }
                Sql.update(connection, "insert into items values (?)", ids.incrementAndGet());
                connection.commit();
              }
              return null;
            });

    assertThat(raw).isEqualTo(Dialect.roundTripsOfOneInsert(rig));
    for (CallOptions options : List.of(CallOptions.defaults(), stoppable)) {
      assertThat(
              fewestRoundTrips(relay, () -> op.call(ids.incrementAndGet(), options).orElseThrow()))
          .isBetween(1L, raw);
    }
  }

  /** The pool adds trips of its own to open a connection, and to check one that sat idle. */
  private static long fewestRoundTrips(Relay relay, Callable<?> work) throws Exception {
    long fewest = Long.MAX_VALUE;
    for (int i = 0; i < 10; i++) {
      long before = relay.roundTrips();
      work.call();
      fewest = Math.min(fewest, relay.roundTrips() - before);
    }
    return fewest;
  }

  /** It may have left a reply unread, which would be taken for that of the next commit. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  default void neverReusesAConnectionWhoseDriverBrokeOffAStatement(boolean transactional, Rig rig) {
    rig.usePoolOfOne();
    Faults driver = rig.faultsBeneathPool();
    Op op =
        rig.handler()
            .options(transactional ? HandlerOptions.mutation() : HandlerOptions.nonTransactional())
            .does(ctx -> Sql.longs(ctx.connection(), "select id from accounts"))
            .register();
    assertSuccess(op.call(0));
    Connection first = driver.lastConnection();
    driver.after(Faults.sql("select id"), Faults.raise(new OutOfMemoryError("reading rows")));

    assertThatThrownBy(() -> op.call(0)).isInstanceOf(OutOfMemoryError.class);

    rig.assertCommitted(rig.handler().insertsId().call(1), 1);
    assertThat(driver.lastConnection()).isNotSameAs(first);
  }

  /** MariaDB's driver reports this state as it does a JDBC feature that it lacks. */
  @Test
  default void rollsBackWhenTheServerRejectsAStatementAsUnsupported(Rig rig) {
    // HikariCP would close the connection for this state; other pools do not.
    rig.useDataSource(TestDatabase.driver(rig.db.url()));
    String unsupported = Dialect.unsupported(rig.kind());

    rig.assertRolledBack(
        rig.handler()
            .insertsId()
            .does(ctx -> Rig.swallow(() -> Sql.update(ctx.connection(), unsupported)))
            .call(1),
        "UNHANDLED_EXCEPTION");
  }

  @Test
  default void reportsQueuedWritesWhoseCommitWasLostAsUnknown(Rig rig) {
    Relay relay = rig.useRelay();
    Op op = QueuedWriteContract.queuingWithANestedCall(rig);

    relay.atNextCommit(Mishap.DROP_REQUEST);
    rig.assertUnknown(op.call(1));

    // The read takes BEGIN along, whose reply the relay would otherwise mistake for the commit's.
    Op reading = rig.handler().does(Dialect.read(rig)).returns((id, ctx) -> op.call(id)).register();
    Trap trap = relay.atNextCommit(Mishap.DROP_REPLY);
    Result<Void> result = reading.call(3);
    trap.answered().await();
    rig.assertUnknown(result, 3, 4);
  }
}
