package io.github.handrail.contract;

import static io.github.handrail.contract.Rig.DUPLICATE;
import static io.github.handrail.contract.Rig.assertFailure;
import static io.github.handrail.contract.Rig.assertMisuse;
import static io.github.handrail.contract.Rig.assertSuccess;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.handrail.CallOptions;
import io.github.handrail.HandlerOptions;
import io.github.handrail.Result;
import io.github.handrail.contract.JpaStack.Document;
import io.github.handrail.contract.Rig.Op;
import io.github.handrail.support.Sql;
import jakarta.persistence.EntityManager;
import jakarta.persistence.LockModeType;
import org.hibernate.Session;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** What a call does to a persistence context that it shares with its caller. */
interface EntityContract extends JoinContract {
  JpaStack jpa();

  static void assertTitles(Rig rig, String... titles) {
    assertThat(rig.db.strings("select title from documents order by id")).containsExactly(titles);
  }

  default Document first() {
    return jpa().entities.find(Document.class, 1);
  }

  @Test
  default void goesOnAfterAFailureThatOnlyLoadedAnEntity(Rig rig) {
    Op failing =
        rig.handler()
            .insertsId()
            .does(ctx -> first())
            .returns((id, ctx) -> Result.notFound())
            .register();
    Op outer =
        rig.handler()
            .insertsId()
            .does(ctx -> assertFailure(failing.call(8), "NOT_FOUND"))
            .register();

    assertSuccess(outer.call(1));
    asOwner(
        status -> {
          jpa().entities.persist(new Document(2, "before"));
          assertFailure(failing.call(9), "NOT_FOUND");
          first().title = "after";
        });

    rig.assertRowsAndHooks(1);
    assertTitles(rig, "after", "before");
  }

  @ParameterizedTest
  @ValueSource(strings = {"edit", "flushed edit", "persist", "flushed removal", "bulk update"})
  default void marksTheTransactionAfterAFailureThatChangedAnEntity(String change, Rig rig) {
    EntityManager entities = jpa().entities;
    Op failing =
        rig.handler()
            .returns(
                (id, ctx) -> {
                  switch (change) {
                    case "persist" -> entities.persist(new Document(2, "new"));
                    case "flushed removal" -> entities.remove(first());
                    case "bulk update" -> {
                      rig.update(ctx, "update documents set title = 'bulk'");
                      first();
                    }
                    default -> first().title = "edited";
                  }
                  if (change.startsWith("flushed")) {
                    entities.flush();
                  }
                  return Result.conflict();
                })
            .register();

    assertThatThrownBy(() -> asOwner(status -> assertFailure(failing.call(1), "CONFLICT")))
        .isInstanceOf(UnexpectedRollbackException.class);

    assertTitles(rig, "first");
  }

  @Test
  default void neverSavesAnEntityThatAQueryEditedInItsCallersTransaction(Rig rig) {
    Op query =
        rig.handler().options(HandlerOptions.query()).does(ctx -> first().title = "no").register();

    rig.assertRefused(rig.handler().insertsId().does(ctx -> query.call(0)).call(1), "is a query");
    assertThatThrownBy(() -> asOwner(status -> assertMisuse(query.call(0), "is a query")))
        .isInstanceOf(UnexpectedRollbackException.class);

    assertTitles(rig, "first");
  }

  @ParameterizedTest
  @ValueSource(strings = {"query", "failed query", "replay"})
  default void leavesOpenInViewEntitiesAttached(String kind, Rig rig) {
    CallOptions keyed = SpringRules.newKey(rig);
    Op op =
        rig.handler()
            .options(kind.equals("replay") ? HandlerOptions.mutation() : HandlerOptions.query())
            .returns((id, ctx) -> kind.equals("failed query") ? Result.notFound() : Result.ok())
            .register();
    op.call(0, keyed);

    try (EntityManager open = jpa().factory.createEntityManager()) {
      TransactionSynchronizationManager.bindResource(jpa().factory, new EntityManagerHolder(open));
      Document loaded = first();
      assertThat(op.call(0, keyed).isSuccess()).isEqualTo(!kind.equals("failed query"));
      asOwner(status -> loaded.title = "later");
    } finally {
      TransactionSynchronizationManager.unbindResource(jpa().factory);
    }

    assertTitles(rig, "later");
  }

  @Test
  default void neverCommitsAVersionThatAQueryForcedUp(Rig rig) {
    rig.handler()
        .options(HandlerOptions.query())
        .does(ctx -> jpa().entities.lock(first(), LockModeType.OPTIMISTIC_FORCE_INCREMENT))
        .call(0);

    assertThat(rig.db.longs("select version from documents")).containsExactly(0L);
  }

  @Test
  default void countsACommitWhosePostCommitListenerFails(Rig rig) {
    Op op =
        rig.handler()
            .insertsId()
            .returns(
                (id, ctx) -> {
                  Session session = jpa().entities.unwrap(Session.class);
                  var document = new Document(10 + id, "of " + id);
                  document.onceCommitted = () -> session.doWork(c -> Sql.update(c, DUPLICATE));
                  session.persist(document);
                  return Result.ok();
                })
            .register();

    rig.assertCommitted(op.call(1), 1);
    assertThatThrownBy(() -> asOwner(status -> assertSuccess(op.call(2))))
        .isInstanceOf(RuntimeException.class);

    rig.assertRowsAndHooks(1, 2);
  }
}
