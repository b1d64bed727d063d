package io.github.handrail.dialects;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.HandlerOptions;
import io.github.handrail.Result;
import io.github.handrail.support.Faults;
import io.github.handrail.support.TestHandler;
import java.net.http.HttpConnectTimeoutException;
import java.nio.channels.InterruptedByTimeoutException;
import java.sql.SQLException;
import java.sql.SQLSyntaxErrorException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.dao.QueryTimeoutException;
import org.springframework.transaction.TransactionTimedOutException;

/** Errors that no server here can be made to send, as constructed exceptions. */
class ErrorCodesTest extends Fixture {
  @ParameterizedTest
  @CsvFileSource(resources = "error-codes.txt", delimiter = '|', quoteCharacter = '~')
  void mapsAVendorsError(
      String state, int number, String code, boolean retryable, String constraint, String message) {
    start("H2");
    var thrown = new SQLException(message.translateEscapes(), state, number);

    Result.Failure<?> failure = assertFailed(mutate(throwing(thrown)), code);

    assertThat(failure.retryable()).isEqualTo(retryable);
    assertThat(failure.constraint().orElse(null)).isEqualTo(constraint);
  }

  @ParameterizedTest
  @ValueSource(strings = {"Oracle", "Microsoft SQL Server"})
  @SuppressWarnings("CheckReturnValue") // Called for its effects.
  void nestsCallsWithoutReleasingASavepoint(String product) {
    open("H2");
    var jdbc = new Faults();
    connect(jdbc.wrap(poolPosingAs(product, "19")));
    var inner =
        TestHandler.<Integer, Void>of(
                "Inner",
                (id, ctx) -> {
                  execute(ctx.connection(), "insert into items values (" + id + ")");
                  return id == 2 ? Result.conflict() : Result.ok();
                })
            .options(HandlerOptions.mutation())
            .register(registry);

    mutate(connection -> Stream.of(2, 3).forEach(id -> inner.handle(id, USER))).orElseThrow();

    assertThat(items()).containsExactly(1L, 3L);
    assertThat(jdbc.steps()).noneMatch(Faults.method("Connection.releaseSavepoint"));
  }

  @Test
  void letsSqlServerMakeATemporaryTableAndNoOther() {
    open("H2");
    connect(poolPosingAs("Microsoft SQL Server", "19"));

    // H2 takes this name only in its SQL Server mode, so its syntax error shows that the SQL was
    // sent.
    assertThat(
            assertFailed(mutate(running("create table #ids (id int)")), "UNHANDLED_EXCEPTION")
                .cause())
        .containsInstanceOf(SQLSyntaxErrorException.class);
    assertRefused(mutate(running("create table ids (id int)")), "can commit");
  }

  static Stream<Exception> timeouts() {
    return Stream.of(
        new HttpConnectTimeoutException("slow"),
        new InterruptedByTimeoutException(),
        new QueryTimeoutException("slow"),
        new TransactionTimedOutException("slow"),
        new jakarta.persistence.LockTimeoutException(),
        new jakarta.persistence.QueryTimeoutException(),
        new org.hibernate.QueryTimeoutException("slow", new SQLException(), "select 1"));
  }

  @ParameterizedTest
  @MethodSource("timeouts")
  void reportsALibrarysTimeoutAsRetryable(Exception timeout) {
    start("H2");

    assertThat(assertFailed(mutate(throwing(timeout)), "DOWNSTREAM_TIMEOUT").retryable()).isTrue();
  }

  @Test
  void doesNotTakeAnExceptionForATimeoutByItsName() {
    class OfferTimedOutException extends Exception {}
    class SessionTimeoutException extends Exception {}
    start("H2");

    for (Exception own :
        new Exception[] {new OfferTimedOutException(), new SessionTimeoutException()}) {
      assertThat(assertFailed(mutate(throwing(own)), "UNHANDLED_EXCEPTION").retryable()).isFalse();
    }
  }
}
