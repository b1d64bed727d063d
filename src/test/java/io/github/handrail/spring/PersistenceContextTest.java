package io.github.handrail.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.HandlerOptions;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import jakarta.persistence.EntityManager;
import jakarta.persistence.FlushModeType;
import jakarta.persistence.LockModeType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Nothing that a query or a failed call left in the persistence context is ever saved. */
@ParameterizedClass
@EnumSource(names = {"H2", "HSQLDB", "POSTGRESQL"})
class PersistenceContextTest extends HibernateFixture {
  @Test
  void showsAQueryItsCallersUnsentChangesAndRefusesItsOwn() {
    var reading =
        handler(
            HandlerOptions.query(),
            () ->
                assertThat(entities.createQuery("select title from folder").getSingleResult())
                    .isEqualTo("caller's"));
    var editing = handler(HandlerOptions.query(), () -> archive().title = "query's");

    mutate(
        () -> {
          archive().title = "caller's";
          reading.handleOrThrow(null, RequestContext.anonymous());
        });
    Result<Void> refused =
        handler(
                HandlerOptions.mutation(),
                () -> editing.handleOrThrow(null, RequestContext.anonymous()))
            .handle(null, RequestContext.anonymous());

    assertThat(refused.toString()).contains("is a query");
    assertThat(database.strings("select title from folder")).containsExactly("caller's");
  }

  @ParameterizedTest
  @ValueSource(strings = {"nothing", "a field", "a collection", "a cover", "a removal"})
  void savesNothingThatAQueryChangedBesideUnsavedChangesUnderOpenInView(String change) {
    var query =
        handler(
            HandlerOptions.query(),
            () -> {
              Archive archive = archive();
              switch (change) {
                case "a field" -> archive.title = "query's";
                case "a collection" -> archive.tags.add("query's");
                case "a cover" -> archive.cover = new Cover();
                case "a removal" -> entities.remove(archive);
                default -> {}
              }
            });

    try (EntityManager open = factory.createEntityManager()) {
      TransactionSynchronizationManager.bindResource(factory, new EntityManagerHolder(open));
      archive().shelf = 7;
      archive().tags.add("caller's");
      query.handleOrThrow(null, RequestContext.anonymous());
      mutate(() -> {});
    } finally {
      TransactionSynchronizationManager.unbindResource(factory);
    }

    // A query that changed something ends as a rollback, which detaches every entity.
    boolean kept = change.equals("nothing");
    assertThat(database.strings("select title from folder")).containsExactly("first");
    assertThat(database.longs("select shelf from archive")).containsExactly(kept ? 7L : 0L);
    assertThat(database.count("folder_tags")).isEqualTo(kept ? 1 : 0);
  }

  @Test
  void letsATransactionalCallerCommitAfterAQuery() {
    var query = handler(HandlerOptions.query(), this::archive);

    commitsAsOwner(
        () -> {
          archive().title = "owner's";
          query.handleOrThrow(null, RequestContext.anonymous());
        });

    assertThat(database.strings("select title from folder")).containsExactly("owner's");
  }

  @ParameterizedTest
  @CsvSource({
    "a load, true",
    "a change of an embeddable, false",
    "a change of a converted value, false",
    "an inverse one-to-one, false",
    "a lock, false",
    "a collection that shows its write, false",
    "a clear, false"
  })
  void letsTheCallerOfAFailureCommitOnlyIfASavepointUndoesItAll(String deed, boolean commits) {
    database.execute("insert into cover (id) values (7)");
    var failing =
        handler(
            HandlerOptions.mutation(),
            () -> {
              act(deed, archive());
              throw new IllegalStateException();
            });
    Runnable caller =
        () -> {
          archive().shelf++;
          assertThat(failing.handle(null, RequestContext.anonymous()).isSuccess()).isFalse();
        };

    assertThat(
            handler(HandlerOptions.mutation(), caller)
                .handle(null, RequestContext.anonymous())
                .isSuccess())
        .isEqualTo(commits);
    assertThat(commitsAsOwner(caller)).isEqualTo(commits);
    assertThat(database.longs("select shelf from archive")).containsExactly(commits ? 2L : 0L);
  }

  private void act(String deed, Archive archive) {
    switch (deed) {
      case "a change of an embeddable" -> archive.place.room = "cellar";
      case "a change of a converted value" -> archive.colour.name = "blue";
      case "an inverse one-to-one" -> archive.cover = new Cover();
      case "a lock" -> entities.find(Cover.class, 7, LockModeType.PESSIMISTIC_WRITE);
      case "a collection that shows its write" -> {
        entities
            .createNativeQuery(
                "insert into folder_tags (folder_id, tags) select id, 'a' from folder")
            .setFlushMode(FlushModeType.COMMIT)
            .executeUpdate();
        assertThat(archive.tags).containsExactly("a");
      }
      case "a clear" -> entities.clear();
      default -> {}
    }
  }

  private boolean commitsAsOwner(Runnable method) {
    try {
      new TransactionTemplate(new JpaTransactionManager(factory))
          .executeWithoutResult(status -> method.run());
      return true;
    } catch (UnexpectedRollbackException e) {
      return false;
    }
  }
}
