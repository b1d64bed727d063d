package io.github.handrail.pipeline;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import com.zaxxer.hikari.HikariDataSource;
import io.github.handrail.BaseHandler;
import io.github.handrail.Dispatchable;
import io.github.handrail.HandlerContext;
import io.github.handrail.HandlerOptions;
import io.github.handrail.Interceptor;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.ScopeRequirement;
import io.github.handrail.Status;
import io.github.handrail.support.TestHandler;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@SuppressWarnings("CheckReturnValue") // Some calls are made only for their effects.
class AfterCallTest extends PipelineFixture {
  record Note(String text) implements Dispatchable<String> {}

  static final class Add extends BaseHandler<Note, String> {
    @Override
    protected HandlerOptions defaultOptions() {
      return HandlerOptions.mutation()
          .withJsonDispatch(true)
          .withScopes(ScopeRequirement.anyOf("notes.write"));
    }

    @Override
    protected Result<String> execute(Note note, HandlerContext ctx) throws SQLException {
      return insert(note.text(), ctx);
    }
  }

  private static final RequestContext STRANGER = RequestContext.anonymous();

  private final List<String> seen = new CopyOnWriteArrayList<>();
  private Consumer<Result<?>> action = result -> {};
  private final Registry watched =
      open(
          builder()
              .maxBatchSize(2)
              .interceptor(
                  new Interceptor() {
                    @Override
                    public Result<?> intercept(Invocation invocation) throws Exception {
                      return invocation.proceed();
                    }

                    @Override
                    public void afterCall(
                        String handler, Object input, RequestContext request, Result<?> result) {
                      seen.add(handler + " " + input + " " + result.status());
                      action.accept(result);
                    }
                  }));
  private final Add add = watched.register(new Add());

  @Test
  void seesTheReturnedResultOnTheCallersThreadWithTheConnectionBack() {
    List<Object> state = new ArrayList<>();
    var connections = ((HikariDataSource) pool).getHikariPoolMXBean();
    action =
        result ->
            state.addAll(
                List.of(result, Thread.currentThread(), connections.getActiveConnections()));

    Result<String> result = add.handle(new Note("a"), USER);

    assertThat(state).containsExactly(result, Thread.currentThread(), 0);
  }

  @Test
  void seesFailuresDenialsAndRefusedJsonOnceEach() {
    watched.dispatchJson("Add", "{\"text\":\"a\"}".getBytes(UTF_8), USER);
    add.handle(new Note("a"), USER);
    add.handle(new Note("b"), STRANGER);
    watched.dispatchJson("Add", new byte[0], STRANGER);
    watched.dispatchJson("Add", "{".getBytes(UTF_8), USER);
    watched.dispatchJson("Missing", new byte[0], USER);

    assertThat(seen)
        .containsExactly(
            "Add Note[text=a] OK",
            "Add Note[text=a] CONFLICT",
            "Add Note[text=b] FORBIDDEN",
            "Add null FORBIDDEN",
            "Add null VALIDATION_FAILED",
            "Missing null NOT_FOUND");
  }

  @Test
  void seesABatchAsOneCall() {
    var note = new Note("a");
    watched.dispatchAll(List.of(note), USER);
    watched.dispatchAll(List.of(note), STRANGER);
    watched.dispatchAll(List.of(note, note, note), USER);

    assertThat(seen)
        .containsExactly(
            "handrail.batch [Note[text=a]] OK",
            "handrail.batch [Note[text=a]] FORBIDDEN",
            "handrail.batch [Note[text=a], Note[text=a], Note[text=a]] PAYLOAD_TOO_LARGE");
  }

  @Test
  void seesNoNestedCallButDoesSeeOneThatAHookMakes() {
    TestHandler.<String, String>of(
            "Outer",
            (text, ctx) -> {
              add.handle(new Note("denied"), STRANGER);
              return add.handle(new Note(text), USER);
            })
        .afterCommit((receipt, ctx) -> add.handle(new Note("hook"), USER))
        .register(watched)
        .handle("a", USER);
    awaitHooks(watched);

    assertThat(seen).containsExactlyInAnyOrder("Outer a OK", "Add Note[text=hook] OK");
  }

  @Test
  void recordsADenialWithAMutationAndSeesNeitherThatNorWhatItsHookCalls() {
    var audit =
        addNote()
            .afterCommit((receipt, ctx) -> add.handle(new Note("alerted"), USER))
            .register(watched);
    action = result -> audit.handle(result.status().name(), USER);

    add.handle(new Note("a"), STRANGER);
    awaitHooks(watched);

    assertThat(notes()).containsExactly("FORBIDDEN", "alerted");
    assertThat(seen).hasSize(1);
  }

  @Test
  void recordsACallThatAnInterruptCanceled() {
    action = result -> add.handle(new Note(result.status().name()), USER);

    Thread.currentThread().interrupt();
    add.handle(new Note("a"), USER);

    assertThat(Thread.interrupted()).isTrue();
    assertThat(notes()).containsExactly("CANCELED");
  }

  @Test
  @Timeout(120)
  void closeWaitsForItAndLetsItsMutationIn() throws Exception {
    var closer = new Thread(watched::close);
    action =
        result -> {
          closer.start();
          while (closer.getState() != Thread.State.TIMED_WAITING && closer.isAlive()) {
            Thread.onSpinWait();
          }
          add.handle(new Note("audit"), USER);
        };

    add.handle(new Note("a"), USER);
    closer.join();

    assertThat(notes()).containsExactly("a", "audit");
  }

  @Test
  void itsThrowIsLoggedAndChangesNoResult() {
    action =
        result -> {
          throw new AssertionError();
        };

    assertThat(add.handle(new Note("a"), USER).orElseThrow()).isEqualTo("a");
    assertThat(add.handle(new Note("b"), STRANGER).status()).isEqualTo(Status.FORBIDDEN);
    assertThat(logs.at(Level.ERROR)).hasSize(2).allMatch(line -> line.contains("afterCall"));
  }
}
