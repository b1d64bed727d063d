package io.github.handrail.contract;

import static io.github.handrail.contract.Rig.DUPLICATE;
import static io.github.handrail.contract.Rig.assertFailure;
import static io.github.handrail.contract.Rig.assertSuccess;
import static io.github.handrail.contract.Rig.swallow;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.github.handrail.HandlerOptions;
import io.github.handrail.Registry;
import io.github.handrail.Result;
import io.github.handrail.contract.Rig.Op;
import io.github.handrail.contract.Rig.Work;
import io.github.handrail.support.Sql;
import java.io.IOException;
import java.sql.Connection;
import java.sql.Savepoint;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Hooks and non-transactional handlers get an auto-commit connection, and share it with the
 * handlers that they call. The pool has one connection, so a thread that wanted two would fail.
 */
public interface AutoCommitContract {
  /** The two places that have no transaction. */
  enum Place {
    HOOK,
    NON_TRANSACTIONAL;

    /** Does the work in this place, and fails the test if it throws. */
    void run(Rig rig, Work work) {
      rig.usePoolWithNoSpare(1);
      var outcome = new CompletableFuture<Throwable>();
      Work observed = ctx -> outcome.complete(catchThrowable(() -> work.run(ctx)));
      Op op =
          this == HOOK
              ? rig.handler()
                  .returns(
                      (id, ctx) -> {
                        rig.update(ctx, "update accounts set balance = 1");
                        return Result.ok();
                      })
                  .afterCommit((receipt, ctx) -> observed.run(ctx))
                  .register()
              : rig.handler().options(HandlerOptions.nonTransactional()).does(observed).register();
      assertSuccess(op.call(0));
      rig.hooks();
      assertThat(outcome).isCompletedWithValue(null);
    }
  }

  @ParameterizedTest
  @EnumSource
  default void commitsEachStatementOutsideATransaction(Place place, Rig rig) {
    place.run(
        rig,
        ctx -> {
          Sql.update(ctx.connection(), "insert into items values (1)");
          assertThat(ctx.connection().getAutoCommit()).isTrue();
          assertThat(rig.rows()).containsExactly(1);
        });
  }

  @ParameterizedTest
  @EnumSource
  default void goesOnAfterAFailedStatementOutsideATransaction(Place place, Rig rig) {
    place.run(
        rig,
        ctx -> {
          swallow(() -> Sql.update(ctx.connection(), DUPLICATE));
          Sql.update(ctx.connection(), "insert into items values (1)");
        });

    assertThat(rig.rows()).containsExactly(1);
  }

  @ParameterizedTest
  @EnumSource
  default void commitsEachMutationAloneOnTheSharedConnection(Place place, Rig rig) {
    place.run(
        rig,
        ctx -> {
          Connection shared = ctx.connection();
          Sql.update(shared, "insert into items values (1)");
          assertSuccess(rig.handler().insertsId().call(2));
          assertThat(rig.rows()).containsExactly(1, 2);
          assertFailure(
              rig.handler().insertsId().returns((id, c) -> Result.conflict()).call(3), "CONFLICT");
          assertSuccess(
              rig.handler().options(HandlerOptions.query()).does(Dialect.read(rig)).call(0));
          Sql.update(shared, "insert into items values (4)");
          assertThat(rig.rows()).containsExactly(1, 2, 4);
        });

    assertThat(rig.hooks()).containsExactly(2);
  }

  @ParameterizedTest
  @EnumSource
  default void sharesTheConnectionWithANonTransactionalCallee(Place place, Rig rig) {
    place.run(
        rig,
        ctx -> {
          Connection shared = ctx.connection();
          Work inner = c -> Sql.update(c.connection(), "insert into items values (1)");
          assertSuccess(
              rig.handler().options(HandlerOptions.nonTransactional()).does(inner).call(0));
          Sql.update(shared, "insert into items values (2)");
        });

    assertThat(rig.rows()).containsExactly(1, 2);
  }

  @ParameterizedTest
  @EnumSource
  default void keepsTheSharedConnectionFromEndingACalleesTransaction(Place place, Rig rig) {
    place.run(
        rig,
        ctx -> {
          Connection shared = ctx.connection();
          Op callee =
              rig.handler()
                  .insertsId()
                  .returns(
                      (id, c) -> {
                        swallow(() -> Sql.update(shared, "commit"));
                        swallow(() -> shared.commit());
                        swallow(() -> shared.setAutoCommit(true));
                        return Result.conflict();
                      })
                  .register();
          assertThat(callee.call(1).isSuccess()).isFalse();
        });

    rig.assertRowsAndHooks();
  }

  @ParameterizedTest
  @EnumSource
  default void neverCommitsATransactionThatWasLeftOpenOnTheSharedConnection(Place place, Rig rig) {
    rig.usePoolOfOne();
    Work leaveOpen =
        ctx -> {
          ctx.connection().setAutoCommit(false);
          Sql.update(ctx.connection(), "insert into items values (1)");
        };
    Op op =
        place == Place.HOOK
            ? rig.handler()
                .returns((id, ctx) -> Result.ok())
                .afterCommit((r, ctx) -> leaveOpen.run(ctx))
                .register()
            : rig.handler().options(HandlerOptions.nonTransactional()).does(leaveOpen).register();

    op.call(0);
    rig.hooks();

    rig.assertCommitted(rig.handler().insertsId().call(2), 2);
  }

  @Test
  default void keepsTheMutationsOfANonTransactionalHandlerThatThenFails(Rig rig) {
    Op mutation = rig.handler().insertsId().register();
    Op command =
        rig.handler()
            .options(HandlerOptions.nonTransactional())
            .does(
                ctx -> {
                  mutation.call(1).orElseThrow();
                  throw new IOException("remote service");
                })
            .register();

    assertFailure(command.call(0), "UNHANDLED_EXCEPTION");
    rig.assertRowsAndHooks(1);
  }

  @Test
  default void servesManyThreadsWithNestedCallsAndWritingHooksFromOneConnection(Rig rig)
      throws Exception {
    rig.usePoolWithNoSpare(8);
    Op inner = rig.handler().insertsId().register();
    Op outer =
        rig.handler()
            .insertsId()
            .returns((id, ctx) -> inner.call(id + 100))
            .afterCommit(
                (receipt, ctx) -> {
                  Sql.update(
                      ctx.connection(), "update accounts set balance = balance + 1 where id = 1");
                  inner.call(receipt.input() + 200).orElseThrow();
                  rig.recordHook(receipt.input());
                })
            .register();

    for (var call :
        IntStream.range(0, 8).mapToObj(id -> Background.start(() -> outer.call(id))).toList()) {
      assertSuccess(call.join());
    }

    assertThat(rig.hooks()).hasSize(24).isEqualTo(rig.rows());
    assertThat(rig.db.longs("select balance from accounts where id = 1")).containsExactly(8L);
  }

  /** On SQLite a savepoint begins a transaction that the driver knows nothing of. */
  @ParameterizedTest
  @EnumSource
  default void letsNoSavepointBeginATransactionOnTheSharedConnection(Place place, Rig rig) {
    place.run(
        rig,
        ctx -> {
          swallow(() -> Sql.update(ctx.connection(), "savepoint stray"));
          Sql.update(ctx.connection(), "insert into items values (1)");
        });

    assertThat(rig.rows()).containsExactly(1);
  }

  @Test
  default void keepsTheSharedConnectionFromRewindingACalleesTransaction(Rig rig) {
    Place.NON_TRANSACTIONAL.run(
        rig,
        ctx -> {
          Connection shared = ctx.connection();
          Op nested = rig.handler().insertsId().register();
          Op callee =
              rig.handler()
                  .insertsId()
                  .does(
                      c -> {
                        var savepoint = new AtomicReference<Savepoint>();
                        swallow(() -> savepoint.set(shared.setSavepoint()));
                        nested.call(2).orElseThrow();
                        swallow(() -> shared.rollback(savepoint.get()));
                      })
                  .register();
          assertSuccess(callee.call(1));
        });

    rig.assertRowsAndHooks(1, 2);
  }

  @Test
  default void lendsTheSharedConnectionToOneTransactionAtATime(Rig rig) {
    try (Registry other = Registry.builder().dataSource(rig.pool()).build()) {
      Op query =
          rig.handler()
              .returns(
                  (id, ctx) -> {
                    Sql.longs(ctx.connection(), "select id from accounts");
                    return Result.ok();
                  })
              .options(HandlerOptions.query())
              .register(other);
      Op mutation = rig.handler().insertsId().does(ctx -> query.call(0).orElseThrow()).register();
      Op command =
          rig.handler()
              .options(HandlerOptions.nonTransactional())
              .does(
                  ctx -> {
                    Sql.longs(ctx.connection(), "select id from accounts");
                    mutation.call(1).orElseThrow();
                  })
              .register();

      rig.assertCommitted(command.call(0), 1);
    }
  }
}
