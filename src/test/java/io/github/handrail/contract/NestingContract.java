package io.github.handrail.contract;

import static io.github.handrail.contract.Rig.DUPLICATE;
import static io.github.handrail.contract.Rig.REQUEST;
import static io.github.handrail.contract.Rig.assertFailure;
import static io.github.handrail.contract.Rig.swallow;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.handrail.CallOptions;
import io.github.handrail.HandlerOptions;
import io.github.handrail.IdempotencyOptions;
import io.github.handrail.Registry;
import io.github.handrail.Result;
import io.github.handrail.Status;
import io.github.handrail.contract.Rig.Op;
import java.sql.Statement;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** A handler called from another joins its transaction under a savepoint. */
public interface NestingContract {
  @Test
  default void holdsNestedWritesAndHooksUntilTheOutermostCommit(Rig rig) {
    rig.usePoolOfOne();
    Op inner = rig.mutation(ctx -> assertThat(rig.query(ctx, "select id from items")).hasSize(3));
    Op middle = rig.mutation(ctx -> inner.call(3).orElseThrow());

    Result<Void> result =
        rig.call(
            ctx -> {
              middle.call(2).orElseThrow();
              assertThat(rig.rows()).isEmpty();
            });

    rig.assertCommitted(result, 1, 2, 3);
  }

  @Test
  default void dropsANestedSuccessWhenTheOutermostCallFails(Rig rig) {
    Op inner = rig.mutation();
    Op outer =
        rig.register(
            rig.draft(
                (id, ctx) -> {
                  inner.call(2).orElseThrow();
                  return Result.conflict();
                }));

    rig.assertRolledBack(outer.call(1), "CONFLICT");
  }

  @Test
  default void beginsTheTransactionAtANestedCallIfNothingElseDid(Rig rig) {
    Op inner = rig.mutation();
    Op outer =
        rig.register(
            rig.bare(
                (id, ctx) -> {
                  inner.call(id).orElseThrow();
                  return id == 1 ? Result.conflict() : Result.ok();
                }));

    rig.assertRolledBack(outer.call(1), "CONFLICT");
    rig.assertCommitted(outer.call(2), 2);
  }

  @Test
  default void undoesOnlyTheWorkAndHooksOfANestedFailure(Rig rig) {
    Op leaf = rig.mutation();
    Op middle =
        rig.mutation(
            ctx -> {
              leaf.call(4).orElseThrow();
              rig.update(ctx, DUPLICATE);
            });

    Result<Void> result =
        rig.call(
            ctx -> {
              leaf.call(2).orElseThrow();
              assertFailure(middle.call(3), "UNIQUE_VIOLATION");
              leaf.call(5).orElseThrow();
            });

    rig.assertCommitted(result, 1, 2, 5);
  }

  @Test
  default void passesANestedFailureUpUnchanged(Rig rig) {
    Op inner =
        rig.register(
            rig.draft(
                (id, ctx) -> Result.failure(Status.UNPROCESSABLE, "NO_FUNDS", "Too little.")));

    Result.Failure<?> failure =
        rig.assertRolledBack(rig.call(ctx -> inner.call(2).orElseThrow()), "NO_FUNDS");

    assertThat(failure.status()).isEqualTo(Status.UNPROCESSABLE);
    assertThat(failure.message()).isEqualTo("Too little.");
  }

  @Test
  default void letsNoNestedCallClearTheCallersFailedStatement(Rig rig) {
    Op succeeding = rig.mutation();
    Op failing = rig.failingMutation();

    Result<Void> result =
        rig.call(
            ctx -> {
              swallow(() -> rig.update(ctx, DUPLICATE));
              assertThat(failing.call(2).isSuccess()).isFalse();
              assertThat(succeeding.call(3).isSuccess()).isFalse();
            });

    rig.assertRolledBack(result, "UNIQUE_VIOLATION");
  }

  @Test
  default void neverCommitsTheWorkOfANestedCallWhoseErrorWasCaught(Rig rig) {
    Op inner = rig.mutation(Throwables.throwing(new StackOverflowError()));

    Result<Void> result =
        rig.call(
            ctx -> assertThatThrownBy(() -> inner.call(2)).isInstanceOf(StackOverflowError.class));

    rig.assertCommitted(result, 1);
  }

  @Test
  default void undoesANestedFailuresWritesThroughTheCallersConnection(Rig rig) {
    Result<Void> result =
        rig.call(
            ctx -> {
              try (Statement callers = ctx.connection().createStatement()) {
                Op inner =
                    rig.register(
                        rig.bare(
                            (id, c) -> {
                              callers.executeUpdate("insert into items values (2)");
                              return Result.conflict();
                            }));
                assertFailure(inner.call(0), "CONFLICT");
              }
            });

    rig.assertCommitted(result, 1);
  }

  @Test
  default void letsANestedQuerySeeTheCallersWritesAndKeepsNoneOfItsOwn(Rig rig) {
    Op query =
        rig.handler(
            HandlerOptions.query(),
            ctx -> {
              assertThat(rig.query(ctx, "select id from items")).containsExactly(1L);
              rig.insert(ctx, 2);
            });

    rig.assertCommitted(rig.call(ctx -> query.call(0)), 1);
  }

  @Test
  default void letsAuthorizeCallAQuery(Rig rig) {
    Op query = rig.handler(HandlerOptions.query(), Dialect.read(rig));

    rig.assertCommitted(
        rig.register(rig.draft().authorize((id, ctx) -> query.call(id))).call(1), 1);
  }

  @Test
  default void refusesANonTransactionalHandlerInsideATransaction(Rig rig) {
    Op inner = rig.handler(HandlerOptions.nonTransactional(), ctx -> rig.insert(ctx, 2));

    rig.assertRefused(rig.call(ctx -> inner.call(0).orElseThrow()), "non-transactional");
  }

  @Test
  default void refusesAnotherRegistrysMutationInsideATransaction(Rig rig) {
    try (Registry other = Registry.builder().dataSource(rig.pool()).build()) {
      var foreign = rig.draft().register(other);

      rig.assertRefused(rig.call(ctx -> foreign.handle(2, REQUEST).orElseThrow()), "registry");
    }
  }

  @Test
  default void refusesAnIdempotencyKeyInsideATransaction(Rig rig) {
    rig.builder.idempotency(IdempotencyOptions.defaults().withCreateTable(true));
    Op inner = rig.mutation();
    CallOptions keyed = CallOptions.defaults().withIdempotencyKey("k");

    rig.assertRefused(rig.call(ctx -> inner.call(2, keyed).orElseThrow()), "key");
  }

  @Test
  default void refusesAMutationFromAQuery(Rig rig) {
    Op inner = rig.mutation();
    Op query = rig.handler(HandlerOptions.query(), ctx -> inner.call(2).orElseThrow());

    rig.assertRefused(query.call(0), "query");
    rig.assertRefused(rig.call(ctx -> query.call(0).orElseThrow()), "query");
  }

  @Test
  default void refusesAMutationFromAuthorize(Rig rig) {
    Op inner = rig.mutation();

    rig.assertRefused(
        rig.register(rig.draft().authorize((id, ctx) -> inner.call(2))).call(1), "authorize");
  }

  @Test
  default void tellsTheTruthAboutAMutationCalledFromMapFailure(Rig rig) {
    rig.usePoolOfOne();
    Op audit = rig.mutation();
    var audited = new AtomicReference<Result<Void>>();
    Op op =
        rig.register(
            rig.draft(ctx -> rig.update(ctx, DUPLICATE))
                .mapFailure(
                    failure -> {
                      audited.set(audit.call(2));
                      return failure;
                    }));

    assertFailure(op.call(1), "UNIQUE_VIOLATION");

    rig.assertAllOrNothing(audited.get(), 2);
  }
}
