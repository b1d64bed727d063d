package io.github.handrail.pipeline;

import static io.github.handrail.support.Faults.method;
import static io.github.handrail.support.Faults.raise;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.BaseHandler;
import io.github.handrail.CallOptions;
import io.github.handrail.Dispatchable;
import io.github.handrail.HandlerContext;
import io.github.handrail.HandlerOptions;
import io.github.handrail.IdempotencyOptions;
import io.github.handrail.Registry;
import io.github.handrail.Result;
import io.github.handrail.support.Faults;
import io.github.handrail.support.Faults.Step;
import io.github.handrail.support.TestHandler;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import org.h2.jdbc.JdbcConnection;
import org.junit.jupiter.api.Test;

/** What a call asks of its connection, seen above the pool, which would hide some of it. */
class ConnectionUseTest extends PipelineFixture {
  private final Faults jdbc = new Faults();
  private final Registry watched =
      open(
          builder()
              .dataSource(jdbc.wrap(pool))
              .idempotency(IdempotencyOptions.defaults().withCreateTable(true)));

  record Note(String text) implements Dispatchable<String> {}

  static final class Add extends BaseHandler<Note, String> {
    @Override
    protected Result<String> execute(Note note, HandlerContext ctx) throws SQLException {
      return insert(note.text(), ctx);
    }
  }

  private Result<String> outsideATransaction(TestHandler.Body<String, String> body) {
    jdbc.reset();
    return TestHandler.of("Command", body)
        .options(HandlerOptions.nonTransactional())
        .register(watched)
        .handle("a", USER);
  }

  @Test
  void aBatchOfMutationsSetsNoSavepoint() {
    watched.register(new Add());

    watched.dispatchAll(List.of(new Note("a"), new Note("b")), USER).orElseThrow();

    assertThat(notes()).containsExactly("a", "b");
    assertThat(jdbc.steps()).noneMatch(method("Connection.setSavepoint"));
  }

  @Test
  void aCallThatCannotBeStoppedStartsNoThread() {
    Set<Thread> earlier = Thread.getAllStackTraces().keySet();

    addNote().register(watched).handle("a", USER).orElseThrow();

    assertThat(Thread.getAllStackTraces().keySet())
        .filteredOn(thread -> thread.getName().startsWith("handrail"))
        .isSubsetOf(earlier);
  }

  @Test
  void aTransactionLeftOpenIsRolledBackBeforeAutoCommitIsRestored() {
    outsideATransaction(
        (text, ctx) -> {
          ctx.connection().setAutoCommit(false);
          return insert(text, ctx);
        });

    assertThat(notes()).isEmpty();
    assertThat(jdbc.steps())
        .containsSubsequence(
            new Step("Connection.rollback", ""),
            new Step("Connection.setAutoCommit", "true"),
            new Step("Connection.close", ""));
  }

  @Test
  void aConnectionThatCannotSayWhetherItHasATransactionIsDiscarded() throws SQLException {
    var physical = new AtomicReference<JdbcConnection>();
    outsideATransaction(
        (text, ctx) -> {
          ctx.connection().setAutoCommit(false);
          physical.set(ctx.connection().unwrap(JdbcConnection.class));
          jdbc.before(method("Connection.getAutoCommit"), raise(new SQLException()));
          return Result.ok(text);
        });

    assertThat(physical.get().isClosed()).isTrue();
  }

  @Test
  void aCallerGetsANewConnectionAfterItsCalleeDiscardedTheSharedOne() {
    var callee = throwing(new IllegalStateException()).register(watched);

    Result<String> result =
        outsideATransaction(
            (text, ctx) -> {
              insert("before", ctx);
              jdbc.before(Faults.rollback(), raise(new SQLException()));
              assertThat(callee.handle("undone", USER).isSuccess()).isFalse();
              return insert("later", ctx);
            });

    assertThat(result.isSuccess()).isTrue();
    assertThat(notes()).containsExactly("before", "later");
  }

  @Test
  void aHandlerAndItsHookSeeTheKeyThatWasClaimed() {
    List<Optional<String>> seen = new CopyOnWriteArrayList<>();
    TestHandler.of(
            "Keyed",
            (text, ctx) -> {
              seen.add(ctx.idempotencyKey());
              return Result.ok();
            })
        .afterCommit((receipt, ctx) -> seen.add(ctx.idempotencyKey()))
        .register(watched)
        .handle("a", USER, CallOptions.defaults().withIdempotencyKey("k"))
        .orElseThrow();
    awaitHooks(watched);

    assertThat(seen).containsExactly(Optional.of("k"), Optional.of("k"));
  }
}
