package io.github.handrail.contract;

import static io.github.handrail.contract.Rig.DUPLICATE;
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
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A handler called from another joins its transaction under a savepoint. */
public interface NestingContract {
  @Test
  default void holdsNestedWritesAndHooksUntilTheOutermostCommit(Rig rig) {
    rig.usePoolOfOne();
    Op inner =
        rig.handler()
            .insertsId()
            .does(ctx -> assertThat(rig.query(ctx, "select id from items")).hasSize(3))
            .register();
    Op middle = rig.handler().insertsId().does(ctx -> inner.call(3).orElseThrow()).register();

    Result<Void> result =
        rig.handler()
            .insertsId()
            .does(
                ctx -> {
                  middle.call(2).orElseThrow();
                  assertThat(rig.rows()).isEmpty();
                })
            .call(1);

    rig.assertCommitted(result, 1, 2, 3);
  }

  @Test
  default void dropsANestedSuccessWhenTheOutermostCallFails(Rig rig) {
    Op inner = rig.handler().insertsId().register();
    Op outer =
        rig.handler()
            .insertsId()
            .returns(
                (id, ctx) -> {
                  inner.call(2).orElseThrow();
                  return Result.conflict();
                })
            .register();

    rig.assertRolledBack(outer.call(1), "CONFLICT");
  }

  @Test
  default void beginsTheTransactionAtANestedCallIfNothingElseDid(Rig rig) {
    Op inner = rig.handler().insertsId().register();
    Op outer =
        rig.handler()
            .returns(
                (id, ctx) -> {
                  inner.call(id).orElseThrow();
                  return id == 1 ? Result.conflict() : Result.ok();
                })
            .register();

    rig.assertRolledBack(outer.call(1), "CONFLICT");
    rig.assertCommitted(outer.call(2), 2);
  }

  @Test
  default void undoesOnlyTheWorkAndHooksOfANestedFailure(Rig rig) {
    Op leaf = rig.handler().insertsId().register();
    Op middle =
        rig.handler()
            .insertsId()
            .does(
                ctx -> {
                  leaf.call(4).orElseThrow();
                  rig.update(ctx, DUPLICATE);
                })
            .register();

    Result<Void> result =
        rig.handler()
            .insertsId()
            .does(
                ctx -> {
                  leaf.call(2).orElseThrow();
                  assertFailure(middle.call(3), "UNIQUE_VIOLATION");
                  leaf.call(5).orElseThrow();
                })
            .call(1);

    rig.assertCommitted(result, 1, 2, 5);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  default void neverSendsTheRowsThatANestedFailureLeftInABatch(boolean besideTheCallers, Rig rig) {
    var batch = new AtomicReference<PreparedStatement>();
    Op inner =
        rig.handler()
            .returns(
                (id, ctx) -> {
                  addRow(batch.get(), id);
                  return Result.conflict();
                })
            .register();

    Result<Void> result =
        rig.handler()
            .insertsId()
            .does(
                ctx -> {
                  batch.set(ctx.connection().prepareStatement("insert into items values (?)"));
                  if (besideTheCallers) {
                    addRow(batch.get(), 3);
                  }
                  assertFailure(inner.call(2), "CONFLICT");
                  addRow(batch.get(), 4);
                  batch.get().executeBatch();
                })
            .call(1);

    assertThat(result.isSuccess()).isNotEqualTo(besideTheCallers);
    assertThat(rig.rows()).isEqualTo(besideTheCallers ? List.of() : List.of(1, 4));
  }

  private static void addRow(PreparedStatement batch, int id) throws SQLException {
    batch.setInt(1, id);
    batch.addBatch();
  }

  @Test
  default void passesANestedFailureUpUnchanged(Rig rig) {
    Op inner =
        rig.handler()
            .insertsId()
            .returns((id, ctx) -> Result.failure(Status.UNPROCESSABLE, "NO_FUNDS", "Too little."))
            .register();

    Result.Failure<?> failure =
        rig.assertRolledBack(
            rig.handler().insertsId().does(ctx -> inner.call(2).orElseThrow()).call(1), "NO_FUNDS");

    assertThat(failure.status()).isEqualTo(Status.UNPROCESSABLE);
    assertThat(failure.message()).isEqualTo("Too little.");
  }

  @Test
  default void letsNoNestedCallClearTheCallersFailedStatement(Rig rig) {
    Op succeeding = rig.handler().insertsId().register();
    Op failing = rig.handler().insertsId().returns((id, ctx) -> Result.conflict()).register();

    Result<Void> result =
        rig.handler()
            .insertsId()
            .does(
                ctx -> {
                  swallow(() -> rig.update(ctx, DUPLICATE));
                  assertThat(failing.call(2).isSuccess()).isFalse();
                  assertThat(succeeding.call(3).isSuccess()).isFalse();
                })
            .call(1);

    rig.assertRolledBack(result, "UNIQUE_VIOLATION");
  }

  @Test
  default void neverCommitsTheWorkOfANestedCallWhoseErrorWasCaught(Rig rig) {
    Op inner =
        rig.handler().insertsId().does(Throwables.throwing(new StackOverflowError())).register();

    Result<Void> result =
        rig.handler()
            .insertsId()
            .does(
                ctx ->
                    assertThatThrownBy(() -> inner.call(2)).isInstanceOf(StackOverflowError.class))
            .call(1);

    rig.assertCommitted(result, 1);
  }

  @Test
  default void undoesANestedFailuresWritesThroughTheCallersConnection(Rig rig) {
    Result<Void> result =
        rig.handler()
            .insertsId()
            .does(
                ctx -> {
                  try (Statement callers = ctx.connection().createStatement()) {
                    Op inner =
                        rig.handler()
                            .returns(
                                (id, c) -> {
                                  callers.executeUpdate("insert into items values (2)");
                                  return Result.conflict();
                                })
                            .register();
                    assertFailure(inner.call(0), "CONFLICT");
                  }
                })
            .call(1);

    rig.assertCommitted(result, 1);
  }

  @Test
  default void letsANestedQuerySeeTheCallersWritesAndKeepsNoneOfItsOwn(Rig rig) {
    Op query =
        rig.handler()
            .options(HandlerOptions.query())
            .does(
                ctx -> {
                  assertThat(rig.query(ctx, "select id from items")).containsExactly(1L);
                  rig.insert(ctx, 2);
                })
            .register();

    rig.assertCommitted(rig.handler().insertsId().does(ctx -> query.call(0)).call(1), 1);
  }

  @Test
  default void letsAuthorizeCallAQuery(Rig rig) {
    Op query = rig.handler().options(HandlerOptions.query()).does(Dialect.read(rig)).register();

    rig.assertCommitted(
        rig.handler().insertsId().authorize((id, ctx) -> query.call(id)).call(1), 1);
  }

  @Test
  default void refusesANonTransactionalHandlerInsideATransaction(Rig rig) {
    Op inner =
        rig.handler()
            .options(HandlerOptions.nonTransactional())
            .does(ctx -> rig.insert(ctx, 2))
            .register();

    rig.assertRefused(
        rig.handler().insertsId().does(ctx -> inner.call(0).orElseThrow()).call(1),
        "non-transactional");
  }

  @Test
  default void refusesAnotherRegistrysMutationInsideATransaction(Rig rig) {
    try (Registry other = Registry.builder().dataSource(rig.pool()).build()) {
      Op foreign = rig.handler().insertsId().register(other);

      rig.assertRefused(
          rig.handler().insertsId().does(ctx -> foreign.call(2).orElseThrow()).call(1), "registry");
    }
  }

  @Test
  default void refusesAnIdempotencyKeyInsideATransaction(Rig rig) {
    rig.builder.idempotency(IdempotencyOptions.defaults().withCreateTable(true));
    Op inner = rig.handler().insertsId().register();
    CallOptions keyed = CallOptions.defaults().withIdempotencyKey("k");

    rig.assertRefused(
        rig.handler().insertsId().does(ctx -> inner.call(2, keyed).orElseThrow()).call(1), "key");
  }

  @Test
  default void refusesAMutationFromAQuery(Rig rig) {
    Op inner = rig.handler().insertsId().register();
    Op query =
        rig.handler()
            .options(HandlerOptions.query())
            .does(ctx -> inner.call(2).orElseThrow())
            .register();

    rig.assertRefused(query.call(0), "query");
    rig.assertRefused(
        rig.handler().insertsId().does(ctx -> query.call(0).orElseThrow()).call(1), "query");
  }

  @Test
  default void refusesAMutationFromAuthorize(Rig rig) {
    Op inner = rig.handler().insertsId().register();

    rig.assertRefused(
        rig.handler().insertsId().authorize((id, ctx) -> inner.call(2)).call(1), "authorize");
  }

  @Test
  default void tellsTheTruthAboutAMutationCalledFromMapFailure(Rig rig) {
    rig.usePoolOfOne();
    Op audit = rig.handler().insertsId().register();
    var audited = new AtomicReference<Result<Void>>();
    Op op =
        rig.handler()
            .insertsId()
            .does(ctx -> rig.update(ctx, DUPLICATE))
            .mapFailure(
                failure -> {
                  audited.set(audit.call(2));
                  return failure;
                })
            .register();

    assertFailure(op.call(1), "UNIQUE_VIOLATION");

    rig.assertCommitted(audited.get(), 2);
  }
}
