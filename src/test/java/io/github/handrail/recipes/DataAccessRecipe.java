package io.github.handrail.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.HandlerOptions;
import io.github.handrail.Registry;
import io.github.handrail.Result;
import io.github.handrail.Status;
import io.github.handrail.TransactionAwareDataSource;
import io.github.handrail.support.Database;
import io.github.handrail.support.Signal;
import io.github.handrail.support.TestHandler;
import java.util.List;
import java.util.UUID;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** What each data-access library must do through a {@link TransactionAwareDataSource}. */
@ParameterizedClass
@EnumSource(Database.class)
abstract class DataAccessRecipe extends Recipe {
  @Parameter Database kind;
  DataSource dataSource;

  /** Inserts a user, and returns the generated id. */
  abstract long insert(String name);

  abstract void insertAsBatch(List<String> names);

  abstract List<String> names();

  @BeforeEach
  void start() {
    DataSource pool = open(kind);
    dataSource = TransactionAwareDataSource.of(pool);
    registry = Registry.builder().dataSource(dataSource).build();
  }

  <O> Result<O> call(TestHandler.Body<Void, O> body) {
    return TestHandler.of("Call" + UUID.randomUUID(), body).register(registry).handle(null, ADA);
  }

  /** Runs work that writes and then tries to end the transaction itself. */
  void assertRefused(Runnable work) {
    Result<Void> result =
        call(
            (none, ctx) -> {
              work.run();
              return Result.ok();
            });

    assertThat(result.status()).isEqualTo(Status.UNHANDLED_EXCEPTION);
    assertThat(failure(result).message()).contains("Handrail owns this transaction");
    assertThat(committed()).isEmpty();
  }

  @Test
  void writesCommitWithTheCall() {
    Result<Long> result =
        call(
            (none, ctx) -> {
              long id = insert("ada");
              insertAsBatch(List.of("bob", "cy"));
              assertThat(names()).containsExactly("ada", "bob", "cy");
              assertThat(committed()).isEmpty();
              return Result.ok(id);
            });

    assertThat(db.strings("select name from users where id = ?", result.orElseThrow()))
        .containsExactly("ada");
    assertThat(committed()).containsExactly("ada", "bob", "cy");
  }

  @Test
  void aNestedFailureUndoesItsOwnWritesAlone() {
    Result<Long> result =
        call(
            (none, ctx) -> {
              insert("ada");
              Result<Long> nested = call((also, inner) -> Result.ok(insert("bob") + insert("ada")));
              assertThat(failure(nested).code()).isEqualTo("UNIQUE_VIOLATION");
              return Result.ok(insert("cy"));
            });

    assertThat(result.status()).isEqualTo(Status.OK);
    assertThat(committed()).containsExactly("ada", "cy");
  }

  @Test
  void anErrorInABatchKeepsItsCodeAndRollsBack() {
    Result<Void> result =
        call(
            (none, ctx) -> {
              insert("ada");
              insertAsBatch(List.of("bob", "ada"));
              return Result.ok();
            });

    assertThat(failure(result).code()).isEqualTo("UNIQUE_VIOLATION");
    assertThat(committed()).isEmpty();
  }

  @Test
  @SuppressWarnings("CheckReturnValue") // Called for its effects.
  void theSameCodeWorksOutsideACallInAHookAndInAQuery() {
    insert("ada");
    TestHandler.<String, Long>of("Write", (name, ctx) -> Result.ok(insert(name)))
        .afterCommit((receipt, ctx) -> insert("cy"))
        .register(registry)
        .handle("bob", ADA);
    assertThat(registry.awaitHooks(Signal.PATIENCE)).isTrue();
    var read =
        TestHandler.<Void, List<String>>of("Read", (none, ctx) -> Result.ok(names()))
            .options(HandlerOptions.query())
            .register(registry);

    assertThat(read.handle(null, ADA).orElseThrow()).containsExactly("ada", "bob", "cy");
  }
}
