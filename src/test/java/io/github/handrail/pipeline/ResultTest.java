package io.github.handrail.pipeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.handrail.FailureException;
import io.github.handrail.InputError;
import io.github.handrail.Result;
import io.github.handrail.Status;
import io.github.handrail.support.TestHandler;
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
        .hasMessage("CONFLICT/TAKEN")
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
}
