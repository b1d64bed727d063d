package io.github.handrail.recipes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.handrail.Result;
import io.github.handrail.Status;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class JdbiTest extends DataAccessRecipe {
  private static final String INSERT = "insert into users (name) values (?)";

  private Jdbi jdbi;

  @BeforeEach
  void configure() {
    jdbi = Jdbi.create(dataSource);
  }

  @Override
  long insert(String name) {
    return jdbi.withHandle(
        h ->
            h.createUpdate(INSERT)
                .bind(0, name)
                .executeAndReturnGeneratedKeys("id")
                .mapTo(Long.class)
                .one());
  }

  @Override
  void insertAsBatch(List<String> names) {
    jdbi.useHandle(
        handle -> {
          var batch = handle.prepareBatch(INSERT);
          names.forEach(batch::add);
          batch.execute();
        });
  }

  @Override
  List<String> names() {
    return jdbi.withHandle(
        h -> h.select("select name from users order by name").mapTo(String.class).list());
  }

  @Test
  void useTransactionJoinsTheCall() {
    Result<Void> result =
        call(
            (none, ctx) -> {
              jdbi.useTransaction(handle -> handle.execute(INSERT, "ada"));
              return Result.forbidden();
            });

    assertThat(result.status()).isEqualTo(Status.FORBIDDEN);
    assertThat(committed()).isEmpty();
  }

  @Test
  void aJoinedBlockDoesNotRollBackAlone() {
    Runnable block =
        () ->
            jdbi.useTransaction(
                handle -> {
                  handle.execute(INSERT, "ada");
                  throw new IllegalStateException("caught by the handler");
                });

    Result<Void> result =
        call(
            (none, ctx) -> {
              assertThatThrownBy(block::run).hasMessage("caught by the handler");
              return Result.ok();
            });

    assertThat(result.status()).isEqualTo(Status.OK);
    assertThat(committed()).containsExactly("ada");
  }

  @Test
  void aJoinedBlocksCallbacksNeverRun() {
    var callbacks = new AtomicInteger();
    Runnable block =
        () -> jdbi.useTransaction(handle -> handle.afterCommit(callbacks::incrementAndGet));
    Result<Void> result =
        call(
            (none, ctx) -> {
              block.run();
              return Result.ok();
            });

    assertThat(result.status()).isEqualTo(Status.OK);
    assertThat(callbacks).hasValue(0);
    block.run();
    assertThat(callbacks).hasValue(1);
  }

  @Test
  void anExplicitCommitFailsTheCall() {
    assertRefused(
        () ->
            jdbi.useHandle(
                handle -> {
                  handle.begin().execute(INSERT, "ada");
                  handle.commit();
                }));
  }
}
