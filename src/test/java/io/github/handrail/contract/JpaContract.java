package io.github.handrail.contract;

import static io.github.handrail.contract.EntityContract.assertTitles;
import static io.github.handrail.contract.Rig.DUPLICATE;
import static io.github.handrail.contract.Rig.assertFailure;
import static io.github.handrail.contract.Rig.assertSuccess;
import static io.github.handrail.contract.Rig.swallow;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.HandlerOptions;
import io.github.handrail.Result;
import io.github.handrail.contract.JpaStack.Document;
import io.github.handrail.contract.Rig.Op;
import io.github.handrail.contract.Rig.Work;
import io.github.handrail.support.Database;
import io.github.handrail.support.Signal;
import io.github.handrail.support.Sql;
import jakarta.persistence.EntityManager;
import jakarta.persistence.LockModeType;
import java.sql.Connection;
import java.util.List;
import org.hibernate.Session;
import org.hibernate.engine.spi.SessionImplementor;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * The whole contract with Hibernate, and what a persistence context adds. The overrides are where
 * JPA makes it differ.
 */
abstract class JpaContract extends SpringContract implements JoinRaceContract, EntityContract {
  private static final String RIVAL_EDIT = "update documents set version = version + 1";

  private final JpaStack jpa;
  private final EntityManager entities;

  JpaContract(Database kind) {
    super(kind);
    jpa = new JpaStack(kind);
    entities = jpa.entities;
  }

  @Override
  protected Stack newStack() {
    return jpa;
  }

  @Override
  public SpringStack spring() {
    return jpa;
  }

  @Override
  public JpaStack jpa() {
    return jpa;
  }

  @BeforeEach
  void storeOneDocument(Rig rig) {
    jpa.hidesErrorsFromJpa = false;
    rig.db.execute(
        "create table if not exists documents (id int primary key, title varchar(20), version int,"
            + " constraint documents_title unique (title))",
        "delete from documents",
        "insert into documents values (1, 'first', 0)");
  }

  @AfterAll
  void closeHibernate() {
    jpa.close();
  }

  @Test
  void savesEntitiesWithASuccessAndNotWithAFailure(Rig rig) {
    Op op =
        rig.handler()
            .insertsId()
            .returns(
                (id, ctx) -> {
                  entities.persist(new Document(id, "new " + id));
                  first().title = "edited by " + id;
                  return id == 2 ? Result.conflict() : Result.ok();
                })
            .register();

    rig.assertRolledBack(op.call(2), "CONFLICT");
    assertTitles(rig, "first");
    rig.assertCommitted(op.call(3), 3);
    assertTitles(rig, "edited by 3", "new 3");
  }

  @Test
  void namesAConstraintThatFailsAtTheFlush(Rig rig) {
    Result<Void> result =
        rig.handler().insertsId().does(ctx -> entities.persist(new Document(2, "first"))).call(1);

    assertThat(rig.assertRolledBack(result, "UNIQUE_VIOLATION").constraint().orElseThrow())
        .isEqualToIgnoringCase("documents_title");
  }

  @Test
  void knowsThatAnyOtherErrorAtTheFlushCommittedNothing(Rig rig) {
    rig.assertRolledBack(
        rig.handler().insertsId().does(ctx -> first().id = 7).call(1), "UNHANDLED_EXCEPTION");
  }

  @Test
  void reportsAnEditOfAStaleEntityAsAConflict(Rig rig) {
    Result<Void> result =
        rig.handler()
            .insertsId()
            .does(
                ctx -> {
                  first().title = "stale";
                  rig.db.execute(RIVAL_EDIT);
                })
            .call(1);

    assertThat(rig.assertRolledBack(result, "CONCURRENCY_CONFLICT").retryable()).isFalse();
    assertTitles(rig, "first");
  }

  @Test
  void reportsAVersionCheckThatFailsInsideTheCommitAsAConflict(Rig rig) {
    Result<Void> result =
        rig.handler()
            .insertsId()
            .does(
                ctx -> {
                  entities.lock(first(), LockModeType.OPTIMISTIC_FORCE_INCREMENT);
                  rig.db.execute(RIVAL_EDIT);
                })
            .call(1);

    rig.assertRolledBack(result, "CONCURRENCY_CONFLICT");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void failsTheLoserOfADeadlockThatIgnoresIt(boolean hibernateSeesIt, Rig rig) throws Exception {
    Dialect.setLockTimeout(rig, 50_000);
    List<Signal> locked = List.of(new Signal(), new Signal());
    Op op =
        rig.handler()
            .insertsId()
            .returns(
                (id, ctx) -> {
                  rig.update(ctx, Dialect.credit(id));
                  locked.get(id - 1).fire();
                  locked.forEach(Signal::await);
                  String losing = Dialect.credit(3 - id);
                  if (hibernateSeesIt) {
                    swallow(() -> rig.update(ctx, losing));
                  } else {
                    entities
                        .unwrap(Session.class)
                        .doWork(c -> swallow(() -> Sql.update(c, losing)));
                  }
                  entities.persist(new Document(10 + id, "of " + id));
                  return Result.ok();
                })
            .register();
    var first = Background.start(() -> op.call(1));
    var second = Background.start(() -> op.call(2));
    List<Result<Void>> results = List.of(first.join(), second.join());

    assertThat(results).filteredOn(Result::isSuccess).hasSize(1);
    int winner = results.get(0).isSuccess() ? 1 : 2;
    rig.assertRowsAndHooks(winner);
    assertTitles(rig, "first", "of " + winner);
  }

  @Test
  void rollsBackAfterAnErrorThatNotEvenHibernateSaw(Rig rig) {
    Work careless =
        ctx -> entities.unwrap(Session.class).doWork(c -> swallow(() -> Sql.update(c, DUPLICATE)));

    rig.assertRolledBack(rig.handler().insertsId().does(careless).call(1), "UNIQUE_VIOLATION");
  }

  @ParameterizedTest
  @ValueSource(strings = {"native query", "connection", "session"})
  void refusesACommitThroughHibernate(String way, Rig rig) {
    Work commit =
        ctx -> {
          Session session = entities.unwrap(Session.class);
          switch (way) {
            case "native query" -> rig.update(ctx, "commit");
            case "connection" -> session.doWork(Connection::commit);
            default -> entities.unwrap(SessionImplementor.class).getTransaction().commit();
          }
        };

    rig.assertRefused(
        rig.handler().insertsId().does(ctx -> swallow(() -> commit.run(ctx))).call(1), "refused");
  }

  @Test
  void commitsANestedSuccessAndFailsWithANestedFailure(Rig rig) {
    Op inner =
        rig.handler()
            .insertsId()
            .returns(
                (id, ctx) -> {
                  first().title = "edited by " + id;
                  return id == 2 ? Result.notFound() : Result.ok();
                })
            .register();

    rig.assertRolledBack(rig.handler().insertsId().does(ctx -> inner.call(2)).call(1), "NOT_FOUND");
    assertTitles(rig, "first");
    rig.assertCommitted(rig.handler().insertsId().does(ctx -> inner.call(3)).call(1), 1, 3);
    assertTitles(rig, "edited by 3");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void keepsTheCallersEntitiesAndNoneOfAQuerys(boolean querySucceeds, Rig rig) {
    Op query =
        rig.handler()
            .returns(
                (id, ctx) -> {
                  entities.persist(new Document(id, "query " + id));
                  return querySucceeds ? Result.ok() : Result.notFound();
                })
            .options(HandlerOptions.query())
            .register();

    query.call(10);
    rig.assertCommitted(
        rig.handler()
            .insertsId()
            .does(
                ctx -> {
                  entities.persist(new Document(2, "handler"));
                  assertThat(query.call(11).isSuccess()).isEqualTo(querySucceeds);
                })
            .call(1),
        1);
    new TransactionTemplate(jpa.manager)
        .executeWithoutResult(
            status -> {
              entities.persist(new Document(3, "bean"));
              assertThat(query.call(12).isSuccess()).isEqualTo(querySucceeds);
            });

    assertTitles(rig, "first", "handler", "bean");
  }

  /** Spring Boot's web applications keep one entity manager open for a whole request. */
  @Test
  void leavesNoEditOfAFailureOrAQueryInAnOpenEntityManager(Rig rig) {
    Work edit = ctx -> first().title = "edited";
    Op query = rig.handler().options(HandlerOptions.query()).does(edit).register();
    Op failing =
        rig.handler()
            .insertsId()
            .does(
                ctx -> {
                  edit.run(ctx);
                  Result.conflict().orElseThrow();
                })
            .register();
    Op next = rig.handler().insertsId().register();

    try (EntityManager open = jpa.factory.createEntityManager()) {
      TransactionSynchronizationManager.bindResource(jpa.factory, new EntityManagerHolder(open));
      assertFailure(failing.call(1), "CONFLICT");
      assertSuccess(next.call(2));
      assertSuccess(query.call(0));
      assertSuccess(next.call(3));
    } finally {
      TransactionSynchronizationManager.unbindResource(jpa.factory);
    }

    rig.assertRowsAndHooks(2, 3);
    assertTitles(rig, "first");
  }

  @ParameterizedTest
  @EnumSource
  @Override
  public void commitsAfterASavepointUndoesAFailedStatement(Way way, Rig rig) {
    jpa.hidesErrorsFromJpa = true;
    super.commitsAfterASavepointUndoesAFailedStatement(way, rig);
  }

  @Test
  @Override
  public void undoesOnlyTheWorkAndHooksOfANestedFailure(Rig rig) {
    jpa.hidesErrorsFromJpa = true;
    super.undoesOnlyTheWorkAndHooksOfANestedFailure(rig);
  }

  @Test
  @Override
  public void matchesTheModelOnRandomTreesOfHandlers(Rig rig) {
    jpa.hidesErrorsFromJpa = true;
    super.matchesTheModelOnRandomTreesOfHandlers(rig);
  }

  @Test
  @Override
  public void matchesTheModelOnRandomTreesInAnOwnersTransaction(Rig rig) {
    jpa.hidesErrorsFromJpa = true;
    super.matchesTheModelOnRandomTreesInAnOwnersTransaction(rig);
  }

  @Test
  @Override
  public void letsANestedQuerySeeTheCallersWritesAndKeepsNoneOfItsOwn(Rig rig) {
    jpa.hidesErrorsFromJpa = true;
    super.letsANestedQuerySeeTheCallersWritesAndKeepsNoneOfItsOwn(rig);
  }

  @Test
  @Override
  public void letsAQuerySeeAnotherTransactionsWritesAndKeepsNoneOfItsOwn(Rig rig) {
    jpa.hidesErrorsFromJpa = true;
    super.letsAQuerySeeAnotherTransactionsWritesAndKeepsNoneOfItsOwn(rig);
  }

  /** Spring marks JPA's own transaction, which cannot be unmarked. */
  @Test
  @Override
  void commitsTheRestAfterANestedCallsTransactionalBeanThrew(Rig rig) {
    rig.assertRolledBack(callAfterANestedCallsTransactionalBeanThrew(rig), "UNHANDLED_EXCEPTION");
  }

  @Test
  void failsWithANestedCallWhoseErrorJpaSaw(Rig rig) {
    Op inner = rig.handler().does(ctx -> rig.update(ctx, DUPLICATE)).register();

    rig.assertRolledBack(
        rig.handler().insertsId().does(ctx -> inner.call(2)).call(1), "UNIQUE_VIOLATION");
  }
}
