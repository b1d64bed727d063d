package io.github.handrail.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.github.handrail.HandlerOptions;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import jakarta.persistence.LockModeType;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** What Hibernate does of its own accord passes the guard. */
@ParameterizedClass
@EnumSource(names = {"H2", "HSQLDB", "POSTGRESQL", "MARIADB"})
class HibernateFeaturesTest extends HibernateFixture {
  @Test
  void runsBulkStatementsThatNeedATemporaryTable() {
    mutate(
        () ->
            entities
                .createQuery("update archive set title = 'bulk', shelf = 2 where shelf = 0")
                .executeUpdate());
    assertThat(database.strings("select title from folder")).containsExactly("bulk");

    Runnable delete =
        () -> entities.createQuery("delete from archive where shelf = 2").executeUpdate();
    Runnable deleteAndFail =
        () -> {
          delete.run();
          throw new IllegalStateException();
        };
    assertThatIllegalStateException().isThrownBy(() -> mutate(deleteAndFail));
    assertThat(database.count("folder")).isOne();

    mutate(delete);
    assertThat(database.count("folder")).isZero();
  }

  @Test
  void takesALockWithATimeout() {
    Map<String, Object> patience = Map.of("jakarta.persistence.lock.timeout", 2_000);

    mutate(
        () ->
            entities.find(Archive.class, stored.id, LockModeType.PESSIMISTIC_WRITE, patience)
                    .title =
                "locked");

    assertThat(database.strings("select title from folder")).containsExactly("locked");
  }

  @Test
  void commitsWithAStreamOfResultsLeftOpen() {
    mutate(
        () ->
            entities
                    .createQuery("from folder", Folder.class)
                    .getResultStream()
                    .iterator()
                    .next()
                    .title =
                "streamed");

    assertThat(database.strings("select title from folder")).containsExactly("streamed");
  }

  @Test
  void letsAListenerCallAQueryDuringTheFlushButNoMutation() {
    var flushes = new AtomicInteger();
    var query = handler(HandlerOptions.query(), flushes::incrementAndGet);
    var mutation = handler(HandlerOptions.mutation(), () -> {});

    mutate(
        () -> archive().beforeUpdate = () -> query.handleOrThrow(null, RequestContext.anonymous()));
    Result<Void> refused =
        handler(
                HandlerOptions.mutation(),
                () ->
                    archive().beforeUpdate =
                        () -> mutation.handle(null, RequestContext.anonymous()).orElseThrow())
            .handle(null, RequestContext.anonymous());

    assertThat(flushes).hasPositiveValue();
    assertThat(refused.toString()).contains("called during a flush");
  }
}
