package io.github.handrail.pipeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.handrail.CallOptions;
import io.github.handrail.FailureException;
import io.github.handrail.InputError;
import io.github.handrail.Result;
import io.github.handrail.Status;
import io.github.handrail.support.TestHandler;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.slf4j.MDC;

class ResultTest extends PipelineFixture {
  @Test
  void mapAndFoldSeeOnlyTheirOwnSide() {
    Result<Integer> created = Result.created("abc").withTraceId("t").map(String::length);
    Result<Integer> missing = Result.<String>notFound().map(String::length);

    assertThat(List.of(created.status(), created.traceId(), created.orElseThrow()))
        .containsExactly(Status.CREATED, "t", 3);
    assertThat(created.<String>fold(String::valueOf, Result.Failure::code)).isEqualTo("3");
    assertThat(missing.<String>fold(String::valueOf, Result.Failure::code)).isEqualTo("NOT_FOUND");
  }

  @Test
  void orElseThrowCarriesTheFailure() {
    Result.Failure<String> failure = Result.<String>conflict().withCode("TAKEN", "It is taken.");

    assertThatThrownBy(failure::orElseThrow)
        .hasMessage("CONFLICT/TAKEN: It is taken.")
        .isInstanceOfSatisfying(
            FailureException.class, e -> assertThat(e.failure()).isSameAs(failure));
  }

  @Test
  void onlyTransientStatusesAreRetryable() {
    assertThat(List.of(Result.unavailable("later"), Result.tooManyRequests("later")))
        .allMatch(Result.Failure::retryable);
    assertThat(List.of(Result.unauthenticated(), Result.forbidden(), Result.unprocessable("no")))
        .noneMatch(Result.Failure::retryable);
  }

  @Test
  void aFailureCannotHaveASuccessStatus() {
    assertThatThrownBy(() -> Result.failure(Status.CREATED, "X", "x"))
        .hasMessageContaining("Result.ok");
  }

  @Test
  void validationErrorsStopTheCallBeforeAuthorize() {
    var error = new InputError("/text", "must not be blank");
    var handler =
        addNote()
            .validate(text -> List.of(error))
            .authorize((text, ctx) -> Result.forbidden())
            .register(registry);

    Result.Failure<String> failure = failure(handler.handle("", USER));

    assertThat(failure.status()).isEqualTo(Status.VALIDATION_FAILED);
    assertThat(failure.inputErrors()).containsExactly(error);
  }

  @Test
  void mapFailureRefinesAThrowButNotAReturnedOrPassingFailure() {
    var handler =
        TestHandler.<Supplier<Result<Void>>, Void>of("Mapped", (body, ctx) -> body.get())
            .mapFailure(failure -> failure.withCode("MAPPED", "Mapped."))
            .register(registry);

    assertThat(
            failure(handler.handle(() -> Result.<Void>created(List.<Void>of().get(0)), USER))
                .code())
        .isEqualTo("MAPPED");
    assertThat(failure(handler.handle(Result::notFound, USER)).code()).isEqualTo("NOT_FOUND");
    assertThat(
            failure(handler.handle(() -> Result.ok(Result.<Void>conflict().orElseThrow()), USER))
                .code())
        .isEqualTo("CONFLICT");
  }

  @Test
  void aBrokenMapFailureLeavesTheFailureAsItWas() {
    var handler = throwing(new TimeoutException()).mapFailure(failure -> null).register(registry);

    assertThat(failure(handler.handle("a", USER)).code()).isEqualTo("DOWNSTREAM_TIMEOUT");
    assertThat(logs.text()).contains("Throwing.mapFailure threw or returned null");
  }

  @Test
  void anExceptionThatBreaksWhenInspectedStillBecomesAFailure() {
    var hostile =
        new IllegalStateException() {
          @Override
          public synchronized Throwable getCause() {
            throw new UnsupportedOperationException();
          }
        };

    Result<String> result = throwing(hostile).register(registry).handle("a", USER);

    assertThat(result.status()).isEqualTo(Status.UNHANDLED_EXCEPTION);
    assertThat(MDC.get("handrail.handler")).isNull();
  }

  @Test
  void aCauseChainThatLoopsIsMappedAndLogged() {
    var first = new IllegalStateException();
    first.initCause(new IllegalArgumentException(first));

    assertThat(throwing(first).register(registry).handle("a", USER).status())
        .isEqualTo(Status.UNHANDLED_EXCEPTION);
    assertThat(logs.text()).contains("IllegalArgumentException");
  }

  @Test
  void flatMapGoesOnOnlyAfterASuccess() {
    assertThat(Result.ok("abc").flatMap(text -> Result.created(text.length())))
        .isEqualTo(Result.created(3));
    assertThat(Result.ok("abc").flatMap(text -> Result.conflict())).isEqualTo(Result.conflict());
    assertThat(Result.notFound().flatMap(Result::ok)).isEqualTo(Result.notFound());
  }

  @Test
  void resultsAreEqualIfTheyGiveTheSameAnswer() {
    assertThat(Result.ok("a").withTraceId("t"))
        .isEqualTo(Result.ok("a"))
        .hasSameHashCodeAs(Result.ok("a"))
        .isNotIn(Result.ok("b"), Result.created("a"));
    assertThat(Result.conflict("a").withTraceId("t"))
        .isEqualTo(Result.conflict("a"))
        .hasSameHashCodeAs(Result.conflict("a"))
        .isNotIn(
            Result.conflict("b"), Result.notFound("a"), Result.conflict("a").withDetail("n", 1));
  }

  @Test
  void aDetailJoinsTheProblemButReplacesNoMember() {
    Result.Failure<Object> failure = Result.conflict().withDetail("balance", 30);

    assertThat(failure.withCode("LOW", "Too low.").toProblem()).containsEntry("balance", 30);
    assertThatThrownBy(() -> failure.withDetail("status", 200))
        .hasMessageContaining("status is a member of every problem");
  }

  @Test
  @SuppressWarnings("CheckReturnValue") // Called for its effects.
  void anotherStatusKeepsTheCauseAndCannotBeASuccess() {
    var handler = addNote().register(registry);
    handler.handle("a", USER);
    var duplicate = (Result.Failure<?>) handler.handle("a", USER);

    Result.Failure<?> changed = duplicate.withStatus(Status.UNPROCESSABLE);

    assertThat(changed.status()).isEqualTo(Status.UNPROCESSABLE);
    assertThat(changed.cause()).isPresent().isEqualTo(duplicate.cause());
    assertThatThrownBy(() -> duplicate.withStatus(Status.OK)).hasMessageContaining("no failure");
  }

  @Test
  @SuppressWarnings("CheckReturnValue") // Called for its effects.
  void grpcTellsADuplicateAndADeadlineFromTheirNeighbours() {
    var handler = addNote().register(registry);
    handler.handle("a", USER);
    var duplicate = (Result.Failure<?>) handler.handle("a", USER);
    var noTime = CallOptions.defaults().withTimeout(Duration.ofNanos(1));
    var late = (Result.Failure<?>) handler.handle("b", USER, noTime);

    assertThat(List.of(duplicate, Result.conflict(), late, Result.unavailable("later")))
        .extracting(failure -> failure.grpc())
        .containsExactly(6, 10, 4, 14);
  }
}
