package io.github.handrail.spring;

import static io.github.handrail.spring.Application.REQUEST;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.github.handrail.BaseHandler;
import io.github.handrail.FailureException;
import io.github.handrail.FailureMapper;
import io.github.handrail.Result;
import io.github.handrail.Status;
import io.github.handrail.support.Logs;
import io.github.handrail.support.TestHandler;
import jakarta.persistence.EntityNotFoundException;
import jakarta.validation.ConstraintViolationException;
import java.io.IOException;
import java.sql.SQLException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.dao.EmptyResultDataAccessException;
import org.springframework.http.HttpStatus;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.security.authentication.AuthenticationServiceException;
import org.springframework.security.authentication.BadCredentialsException;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.server.ResponseStatusException;

/** What a throw becomes under Boot, and how the original gets back to its old callers. */
class FailureMapperTest {
  private final ApplicationContextRunner app = Application.runner();
  private Result.Failure<?> failure;

  private Result.Failure<?> failureOf(ApplicationContextRunner runner, Exception thrown) {
    return failureOf(
        runner,
        (none, ctx) -> {
          throw thrown;
        });
  }

  private Result.Failure<?> failureOf(
      ApplicationContextRunner runner, TestHandler.Body<Void, Void> body) {
    var handler = TestHandler.of("throws", body).build();
    runner
        .withBean(BaseHandler.class, () -> handler)
        .run(context -> failure = (Result.Failure<?>) handler.handle(null, REQUEST));
    return failure;
  }

  @ResponseStatus(HttpStatus.CONFLICT)
  static class SoldOut extends RuntimeException {}

  static Stream<Arguments> frameworkExceptions() {
    return Stream.of(
        arguments(new AccessDeniedException("secret"), Status.FORBIDDEN),
        arguments(new BadCredentialsException("secret"), Status.UNAUTHENTICATED),
        arguments(new AuthenticationServiceException("secret"), Status.UNHANDLED_EXCEPTION),
        arguments(new ResponseStatusException(HttpStatus.NOT_FOUND, "secret"), Status.NOT_FOUND),
        arguments(new ResponseStatusException(HttpStatus.GONE, "secret"), Status.NOT_FOUND),
        arguments(new ResponseStatusException(HttpStatus.FOUND), Status.UNHANDLED_EXCEPTION),
        arguments(new SoldOut(), Status.CONFLICT),
        arguments(new EntityNotFoundException("secret"), Status.NOT_FOUND),
        arguments(new EmptyResultDataAccessException("secret", 1), Status.NOT_FOUND),
        arguments(new ConstraintViolationException("secret", null), Status.VALIDATION_FAILED),
        arguments(
            new IllegalStateException(new AccessDeniedException("secret")), Status.FORBIDDEN));
  }

  @ParameterizedTest
  @MethodSource("frameworkExceptions")
  void givesAFrameworksExceptionItsStatusAndKeepsItForRethrowing(Exception thrown, Status status) {
    try (var logs = new Logs()) {
      assertThat(failureOf(app, thrown).status()).isEqualTo(status);
      assertThat(logs.at(ch.qos.logback.classic.Level.ERROR)).hasSize(status.http() < 500 ? 0 : 1);
    }
    assertThat(failure.toProblem().toString()).doesNotContain("secret");
    assertThatThrownBy(failure::orElseRethrow).isSameAs(thrown);
  }

  @Test
  void mapsNoneOfThemWhenSwitchedOff() {
    var off = app.withPropertyValues("handrail.map-exceptions=false");

    assertThat(frameworkExceptions().map(row -> failureOf(off, (Exception) row.get()[0]).status()))
        .containsOnly(Status.UNHANDLED_EXCEPTION);
  }

  static class Mappers {
    @Bean
    FailureMapper soldOut() {
      return thrown -> thrown instanceof SoldOut ? Result.unprocessable("It is sold out.") : null;
    }
  }

  @Test
  void asksTheApplicationsMapperFirstAndSkipsOneThatThrows() {
    var broken =
        app.withBean(
            "broken",
            FailureMapper.class,
            () ->
                thrown -> {
                  throw new IllegalStateException();
                });

    assertThat(failureOf(broken.withBean(Mappers.class), new SoldOut()).message())
        .isEqualTo("It is sold out.");
  }

  @Test
  void letsAMapperRewordADatabaseErrorButNotACancel() {
    var everything = app.withBean(FailureMapper.class, () -> thrown -> Result.forbidden());

    assertThat(failureOf(everything, new SQLException("", "23505")).status())
        .isEqualTo(Status.FORBIDDEN);
    var handler =
        TestHandler.<Void, Void>of(
                "stopped",
                (none, ctx) -> {
                  throw new InterruptedException();
                })
            .build();
    everything
        .withBean(BaseHandler.class, () -> handler)
        .run(
            context -> {
              Status status = handler.handle(null, REQUEST).status();

              assertThat(Thread.interrupted()).isTrue();
              assertThat(status).isEqualTo(Status.CANCELED);
            });
  }

  @Test
  void rethrowsACheckedExceptionAndOneThatPassedThroughANestedCall() {
    var thrown = new IOException();
    Result.Failure<?> inner = failureOf(app, thrown);

    Result.Failure<?> outer =
        failureOf(app, (none, ctx) -> Result.ok(inner.<Void>propagate().orElseThrow()));

    assertThatThrownBy(outer::orElseRethrow).isSameAs(thrown);
  }

  @Test
  void rethrowsNoCauseOfAnUnknownOutcomeAndNoneWhereThereIsNone() {
    var unknown =
        app.withBean(
            FailureMapper.class,
            () -> thrown -> Result.failure(Status.OUTCOME_UNKNOWN, "LOST", "Lost."));

    assertThatThrownBy(failureOf(unknown, new IOException())::orElseRethrow)
        .isInstanceOf(FailureException.class);
    assertThatThrownBy(Result.notFound()::orElseRethrow).isInstanceOf(FailureException.class);
    assertThat(Result.ok("value").orElseRethrow()).isEqualTo("value");
  }
}
