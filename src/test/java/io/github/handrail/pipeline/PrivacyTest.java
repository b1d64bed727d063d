package io.github.handrail.pipeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.handrail.CallOptions;
import io.github.handrail.HandlerOptions;
import io.github.handrail.Result;
import io.github.handrail.support.TestHandler;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

@SuppressWarnings("CheckReturnValue") // Some calls are made only for their effects.
class PrivacyTest extends PipelineFixture {
  private static final String MARKER = "4111-1111-1111-1111";

  private static Exception quotingEverywhere() {
    var sql = new SQLException(MARKER, "XX001", 42, new IOException(MARKER));
    sql.setNextException(new SQLException(MARKER, MARKER));
    var outer = new IllegalStateException(MARKER, sql);
    outer.addSuppressed(new IllegalArgumentException(MARKER));
    return outer;
  }

  @Test
  void dataReachesNoLogSpanMeterOrTextFormByDefault() {
    List<Object> seen = new CopyOnWriteArrayList<>();
    var add =
        addNote()
            .afterCommit(
                (receipt, ctx) -> {
                  seen.addAll(List.of(receipt, ctx, ctx.request()));
                  throw quotingEverywhere();
                })
            .register(registry);

    Result<String> thrown = throwing(quotingEverywhere()).register(registry).handle(MARKER, USER);
    Result<String> success = add.handle(MARKER, USER);
    Result<String> duplicate = add.handle(MARKER, USER);
    awaitHooks(registry);

    for (Result<String> result : List.of(thrown, duplicate)) {
      assertThat(failure(result).cause().orElseThrow()).hasMessageContaining(MARKER);
      assertThatThrownBy(result::orElseThrow).satisfies(e -> seen.add(stackTrace(e)));
      seen.addAll(
          List.of(
              result, failure(result).toProblem(), new JsonMapper().writeValueAsString(result)));
    }
    assertThat(success.orElseThrow()).isEqualTo(MARKER);
    seen.addAll(List.of(success, logs.text(), spans.getFinishedSpanItems(), meters.scrape()));
    assertThat(seen.toString())
        .contains("Receipt[AddNote", "afterCommit failed")
        .doesNotContain(MARKER);
  }

  private static String stackTrace(Throwable e) {
    var text = new StringWriter();
    e.printStackTrace(new PrintWriter(text));
    return text.toString();
  }

  @Test
  void anExceptionIsLoggedAsItsClassesStateAndFrames() {
    throwing(quotingEverywhere()).register(registry).handle("a", USER);

    assertThat(logs.text())
        .contains(
            "java.lang.IllegalStateException",
            "java.sql.SQLException [SQLSTATE XX001, vendor code 42]",
            "java.io.IOException",
            "java.lang.IllegalArgumentException",
            "PrivacyTest.quotingEverywhere");
  }

  @Test
  void messagesAreLoggedOnRequestButStillReachNoSpan() {
    throwing(quotingEverywhere())
        .register(open(builder().logExceptionMessages(true)))
        .handle("a", USER);

    assertThat(logs.text()).contains(MARKER);
    assertThat(span("Throwing").toString()).doesNotContain(MARKER);
  }

  @Test
  void aCallCanTurnItsHandlersInputLogOff() {
    var handler =
        TestHandler.of("Logged", (input, ctx) -> Result.ok())
            .options(HandlerOptions.mutation().withLogInput(true))
            .register(registry);

    handler.handle("shown", USER);
    handler.handle(MARKER, USER, CallOptions.defaults().withLogInput(false));

    assertThat(logs.text()).contains("shown").doesNotContain(MARKER);
  }
}
