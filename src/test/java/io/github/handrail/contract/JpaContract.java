package io.github.handrail.contract;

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
import java.util.List;
import org.hibernate.Session;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * The part of the contract that bears on JPA, whose statements the guard never sees, and what a
 * persistence context adds. The overrides are where JPA makes it differ.
 */
abstract class JpaContract extends Rigged
    implements CommitContract,
        FailureContract,
        QueryContract,
        RetryContract,
        FaultContract,
        SpringRules {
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

  @BeforeEach
  void storeOneDocument(Rig rig) {
    rig.db.execute(
        "create table if not exists documents (id int primary key, title varchar(20), version int,"
            + " constraint documents_title unique (title))",
        "delete from documents",
        "insert into documents values (1, 'first', 0)");
  }

  @AfterAll
  void closeHibernate() {
    jpa.factory.close();
  }

  private static void assertTitles(Rig rig, String... titles) {
    assertThat(rig.db.strings("select title from documents order by id")).containsExactly(titles);
  }

  private Document first() {
    return entities.find(Document.class, 1);
  }

  @Test
  void savesEntitiesWithASuccessAndNotWithAFailure(Rig rig) {
    Op op =
        rig.register(
            rig.draft(
                (id, ctx) -> {
                  entities.persist(new Document(id, "new " + id));
                  first().title = "edited by " + id;
                  return id == 2 ? Result.conflict() : Result.ok();
                }));

    rig.assertRolledBack(op.call(2), "CONFLICT");
    assertTitles(rig, "first");
    rig.assertCommitted(op.call(3), 3);
    assertTitles(rig, "edited by 3", "new 3");
  }

  @Test
  void namesAConstraintThatFailsAtTheFlush(Rig rig) {
    Result<Void> result = rig.call(ctx -> entities.persist(new Document(2, "first")));

    assertThat(rig.assertRolledBack(result, "UNIQUE_VIOLATION").constraint().orElseThrow())
        .isEqualToIgnoringCase("documents_title");
  }

  @Test
  void knowsThatAnyOtherErrorAtTheFlushCommittedNothing(Rig rig) {
    rig.assertRolledBack(rig.call(ctx -> first().id = 7), "UNHANDLED_EXCEPTION");
  }

  @Test
  void reportsAnEditOfAStaleEntityAsAConflict(Rig rig) {
    Result<Void> result =
        rig.call(
            ctx -> {
              first().title = "stale";
              rig.db.execute(RIVAL_EDIT);
            });

    assertThat(rig.assertRolledBack(result, "CONCURRENCY_CONFLICT").retryable()).isFalse();
    assertTitles(rig, "first");
  }

  @Test
  void reportsAVersionCheckThatFailsInsideTheCommitAsAConflict(Rig rig) {
    Result<Void> result =
        rig.call(
            ctx -> {
              entities.lock(first(), LockModeType.OPTIMISTIC_FORCE_INCREMENT);
              rig.db.execute(RIVAL_EDIT);
            });

    rig.assertRolledBack(result, "CONCURRENCY_CONFLICT");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void failsTheLoserOfADeadlockThatIgnoresIt(boolean hibernateSeesIt, Rig rig) throws Exception {
    Dialect.setLockTimeout(rig, 50_000);
    List<Signal> locked = List.of(new Signal(), new Signal());
    Op op =
        rig.register(
            rig.draft(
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
                }));
    var first = Background.start(() -> op.call(1));
    var second = Background.start(() -> op.call(2));
    List<Result<Void>> results = List.of(first.join(), second.join());

    assertThat(results).filteredOn(Result::isSuccess).hasSize(1);
    int winner = results.get(0).isSuccess() ? 1 : 2;
    rig.assertRowsAndHooks(winner);
    assertTitles(rig, "first", "of " + winner);
  }

  /** PostgreSQL has lost the transaction by then; the others have undone one statement. */
  @Test
  void tellsTheTruthAfterAnErrorThatNotEvenHibernateSaw(Rig rig) {
    Result<Void> result =
        rig.call(
            ctx ->
                entities
                    .unwrap(Session.class)
                    .doWork(c -> swallow(() -> Sql.update(c, DUPLICATE))));

    rig.assertAllOrNothing(result, 1);
  }

  @Test
  void commitsANestedSuccessAndFailsWithANestedFailure(Rig rig) {
    Op inner =
        rig.register(
            rig.draft(
                (id, ctx) -> {
                  first().title = "edited by " + id;
                  return id == 2 ? Result.notFound() : Result.ok();
                }));

    rig.assertRolledBack(rig.call(ctx -> inner.call(2)), "NOT_FOUND");
    assertTitles(rig, "first");
    rig.assertCommitted(rig.call(ctx -> inner.call(3)), 1, 3);
    assertTitles(rig, "edited by 3");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void keepsTheCallersEntitiesAndNoneOfAQuerys(boolean querySucceeds, Rig rig) {
    Op query =
        rig.register(
            rig.bare(
                    (id, ctx) -> {
                      entities.persist(new Document(id, "query " + id));
                      return querySucceeds ? Result.ok() : Result.notFound();
                    })
                .options(HandlerOptions.query()));

    query.call(10);
    rig.assertCommitted(
        rig.call(
            ctx -> {
              entities.persist(new Document(2, "handler"));
              assertThat(query.call(11).isSuccess()).isEqualTo(querySucceeds);
            }),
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
    Op query = rig.handler(HandlerOptions.query(), edit);
    Op failing =
        rig.mutation(
            ctx -> {
              edit.run(ctx);
              Result.conflict().orElseThrow();
            });
    Op next = rig.mutation();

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

  @Test
  @Override
  public void holdsNoConnectionForValidateOrAnAuthorizeThatNeedsNone(Rig rig) {
    SpringContract.beginsBetweenValidateAndAuthorize(rig);
  }

  /** JPA does not say why it marked the transaction. */
  @Test
  @Override
  public void rollsBackWhenAStatementFailsAndTheHandlerIgnoresIt(Rig rig) {
    rig.assertRefused(rig.call(ctx -> swallow(() -> rig.update(ctx, DUPLICATE))), "rollback-only");
  }

  @Test
  @Override
  public void rollsBackWhenAnInterceptorIgnoresAFailedStatement(Rig rig) {
    rig.builder.interceptor(
        invocation -> {
          Result<?> result = invocation.proceed();
          swallow(() -> rig.update(invocation.context(), DUPLICATE));
          return result;
        });

    rig.assertRefused(rig.mutation().call(1), "rollback-only");
  }

  @ParameterizedTest
  @CsvSource({"true, true", "true, false", "false, true", "false, false"})
  @Override
  public void tellsTheTruthWithAFaultAtEveryJdbcStep(boolean abovePool, boolean commits, Rig rig) {
    SpringContract.useTheMatrixsIsolationLevel(rig);
    new FaultMatrix(rig, abovePool, commits, true).run();
  }
}
