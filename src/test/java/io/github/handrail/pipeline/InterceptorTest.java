package io.github.handrail.pipeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.handrail.HandlerContext;
import io.github.handrail.Interceptor;
import io.github.handrail.Receipt;
import io.github.handrail.Registry;
import io.github.handrail.Result;
import io.github.handrail.Status;
import io.github.handrail.support.TestHandler;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class InterceptorTest extends PipelineFixture {
  private final List<String> events = new CopyOnWriteArrayList<>();

  private Interceptor noting(String name) {
    return new Interceptor() {
      @Override
      public Result<?> intercept(Invocation call) throws Exception {
        events.add(name + " " + call.handler() + " " + call.kind() + " " + call.input());
        return call.proceed();
      }

      @Override
      public void aroundHook(Receipt<?, ?> receipt, HandlerContext ctx, Hook hook)
          throws Exception {
        events.add(name + " hook");
        hook.run();
      }
    };
  }

  private Result<String> through(Interceptor interceptor, TestHandler<String, String> handler) {
    return handler.register(open(builder().interceptor(interceptor))).handle("a", USER);
  }

  @Test
  @SuppressWarnings("CheckReturnValue") // Called for its effects.
  void wrapsEveryStepAndTheHookInTheOrderAdded() {
    Registry wrapped = open(builder().interceptor(noting("first")).interceptor(noting("second")));
    addNote()
        .validate(
            text -> {
              events.add("validate");
              return List.of();
            })
        .afterCommit((receipt, ctx) -> events.add("afterCommit"))
        .register(wrapped)
        .handle("a", USER);
    awaitHooks(wrapped);

    assertThat(events)
        .containsExactly(
            "first AddNote MUTATION a",
            "second AddNote MUTATION a",
            "validate",
            "first hook",
            "second hook",
            "afterCommit");
  }

  @Test
  void itsWritesShareTheCallsTransaction() {
    Interceptor audit =
        call -> {
          insert("audit " + call.handler(), call.context());
          return call.proceed();
        };

    through(audit, throwing(new IllegalStateException()));
    assertThat(notes()).isEmpty();
    through(audit, addNote());
    assertThat(notes()).containsExactly("a", "audit AddNote");
  }

  @Test
  void itsFailureRollsBackASuccess() {
    Result<String> result =
        through(call -> call.proceed().fold(v -> Result.conflict(), f -> f), addNote());

    assertThat(result.status()).isEqualTo(Status.CONFLICT);
    assertThat(notes()).isEmpty();
  }

  @Test
  void cannotTurnAFailureIntoACommit() {
    TestHandler<String, String> refusing =
        TestHandler.of(
            "Refusing", (text, ctx) -> insert(text, ctx).fold(v -> Result.notFound(), f -> f));

    Result<String> result = through(InterceptorTest::alwaysSucceed, refusing);

    assertThat(result.status()).isEqualTo(Status.NOT_FOUND);
    assertThat(notes()).isEmpty();
  }

  @Test
  void cannotSwallowAThrowOrAnError() {
    var thrown = new IOException();
    TestHandler<String, String> erring =
        TestHandler.of(
            "Erring",
            (text, ctx) -> {
              insert(text, ctx);
              throw new StackOverflowError();
            });

    assertThat(failure(through(InterceptorTest::alwaysSucceed, throwing(thrown))).cause())
        .contains(thrown);
    assertThatThrownBy(() -> through(InterceptorTest::alwaysSucceed, erring))
        .isInstanceOf(StackOverflowError.class);
    assertThat(notes()).isEmpty();
  }

  private static Result<?> alwaysSucceed(Interceptor.Invocation call) {
    try {
      call.proceed();
    } catch (Throwable swallowed) {
      return Result.ok("swallowed");
    }
    return Result.ok("replaced");
  }

  @Test
  void cannotReplaceTheOutput() {
    assertThat(through(InterceptorTest::alwaysSucceed, addNote()).orElseThrow()).isEqualTo("a");
  }

  @Test
  void cannotSucceedWithoutProceedingOrProceedTwice() {
    Interceptor twice =
        call -> {
          call.proceed();
          return alwaysSucceed(call);
        };

    assertThat(failure(through(call -> Result.ok(), addNote())).message())
        .contains("result of proceed()");
    assertThat(failure(through(twice, addNote())).message()).contains("at most once");
    assertThat(notes()).isEmpty();
  }
}
