package io.github.handrail.contract;

import static io.github.handrail.contract.Rig.DUPLICATE;
import static io.github.handrail.contract.Rig.swallow;
import static io.github.handrail.support.Faults.raise;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import ch.qos.logback.classic.Level;
import io.github.handrail.CallOptions;
import io.github.handrail.Cancellation;
import io.github.handrail.HandlerOptions;
import io.github.handrail.Result;
import io.github.handrail.Status;
import io.github.handrail.contract.Rig.Op;
import io.github.handrail.support.Faults;
import io.github.handrail.support.Logs;
import io.github.handrail.support.Sql;
import java.io.UncheckedIOException;
import java.net.SocketTimeoutException;
import java.net.http.HttpTimeoutException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What a throw becomes, with the error coming from the real database wherever it can. */
public interface FailureContract {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      insert into people values ('taken', 1, 1) | CONFLICT          | UNIQUE_VIOLATION      | people_email
      insert into accounts values (1, 0)        | CONFLICT          | UNIQUE_VIOLATION      |
      insert into people values ('new', 1, 9)   | CONFLICT          | FOREIGN_KEY_VIOLATION | people_account
      delete from accounts where id = 1         | CONFLICT          | FOREIGN_KEY_VIOLATION | people_account
      insert into people values (null, 1, 1)    | VALIDATION_FAILED | NOT_NULL_VIOLATION    |
      insert into people (age) values (1)       | VALIDATION_FAILED | NOT_NULL_VIOLATION    |
      insert into people values ('new', -1, 1)  | VALIDATION_FAILED | CHECK_VIOLATION       | people_age
      """)
  default void namesAConstraintErrorAndLogsNoError(
      String sql, Status status, String code, String constraint, Rig rig) {
    rig.db.execute("insert into people values ('taken', 1, 1)");
    Op op = rig.handler().insertsId().does(ctx -> rig.update(ctx, sql)).register();

    try (var logs = new Logs()) {
      Result.Failure<?> failure = rig.assertRolledBack(op.call(1, Rig.NEVER_SLOW), code);

      assertThat(failure.status()).isEqualTo(status);
      assertThat(failure.retryable()).isFalse();
      assertThat(failure.message() + logs.text()).doesNotContain("taken");
      assertThat(logs.at(Level.ERROR)).isEmpty();
      if (constraint != null) {
        boolean named = Dialect.namesConstraint(rig.kind(), code);
        assertThat(failure.constraint().orElse(null))
            .isEqualToIgnoringCase(named ? constraint : null);
      }
    }
  }

  @Test
  default void takesNoConstraintNameFromTheData(Rig rig) {
    String forged =
        "for key 'forged' constraint \"forged\" CONSTRAINT `forged` \"PUBLIC.forged INDEX";
    rig.db.execute(
        "create table if not exists notes (body varchar(200), constraint notes_body unique (body))");

    Result<Void> result =
        rig.handler()
            .insertsId()
            .does(
                ctx ->
                    Sql.update(
                        ctx.connection(),
                        "insert into notes values (?), (?)",
                        "' " + forged,
                        "' " + forged))
            .call(1);

    assertThat(rig.assertRolledBack(result, "UNIQUE_VIOLATION").constraint().orElse(null))
        .isEqualToIgnoringCase(
            Dialect.namesConstraint(rig.kind(), "UNIQUE_VIOLATION") ? "notes_body" : null);
  }

  @Test
  default void findsTheDatabaseErrorInsideWrappers(Rig rig) {
    Result<Void> result =
        rig.handler()
            .insertsId()
            .does(
                ctx -> {
                  Savepoint savepoint = ctx.connection().setSavepoint();
                  Throwable duplicate = catchThrowable(() -> rig.update(ctx, DUPLICATE));
                  ctx.connection().rollback(savepoint);
                  throw new CompletionException(
                      new SQLException("a framework's own", new IllegalStateException(duplicate)));
                })
            .call(1);

    rig.assertRolledBack(result, "UNIQUE_VIOLATION");
  }

  @Test
  default void survivesACycleOfCauses(Rig rig) {
    var first = new SQLException("first");
    var second = new SQLException("second", first);
    first.initCause(second);
    first.setNextException(second);

    rig.assertRolledBack(
        rig.handler().insertsId().does(Throwables.throwing(first)).call(1), "UNHANDLED_EXCEPTION");
  }

  @Test
  default void letsMapFailureRewordWhatAThrowBecame(Rig rig) {
    Op op =
        rig.handler()
            .insertsId()
            .does(ctx -> rig.update(ctx, DUPLICATE))
            .mapFailure(
                failure -> failure.withCode("WAS_" + failure.code(), "That account exists."))
            .register();

    Result.Failure<?> failure = rig.assertRolledBack(op.call(1), "WAS_UNIQUE_VIOLATION");

    assertThat(failure.status()).isEqualTo(Status.CONFLICT);
    assertThat(failure.message()).isEqualTo("That account exists.");
  }

  @Test
  default void logsAnUnknownSqlErrorAsAnError(Rig rig) {
    Op op =
        rig.handler().insertsId().does(ctx -> rig.update(ctx, "delete from missing")).register();

    try (var logs = new Logs()) {
      assertThat(
              rig.assertRolledBack(op.call(1, Rig.NEVER_SLOW), "UNHANDLED_EXCEPTION").retryable())
          .isFalse();
      assertThat(logs.at(Level.ERROR)).hasSize(1);
    }
  }

  @Test
  default void reportsALockTimeoutAsRetryable(Rig rig) throws SQLException {
    Dialect.setLockTimeout(rig, 50);
    Op op = rig.handler().insertsId().does(ctx -> rig.update(ctx, Dialect.credit(1))).register();

    try (Connection rival = Dialect.lockAccount(rig)) {
      rig.assertUnavailable(op.call(1), "DB_TIMEOUT");
      rival.rollback();
    }

    rig.assertCommitted(op.call(1), 1);
  }

  @Test
  default void reportsAnEmptyPoolAsRetryable(Rig rig) throws SQLException {
    rig.usePoolOfOne();
    rig.configurePool(config -> config.setConnectionTimeout(250));
    Op op = rig.handler().insertsId().register();
    // The short wait applies to this borrow too, which a slow machine may need to repeat.
    List<Connection> held = new ArrayList<>();
    for (int i = 0; i < 200 && held.isEmpty(); i++) {
      swallow(() -> held.add(rig.pool().getConnection()));
    }

    Result<Void> result = op.call(1);
    held.get(0).close();

    rig.assertUnavailable(result, "DB_UNAVAILABLE");
  }

  @Test
  default void failsWhenTheHandlerIgnoresThatItGotNoConnection(Rig rig) {
    Faults jdbc = rig.faultsAbovePool();
    Op op =
        rig.handler()
            .options(HandlerOptions.mutation())
            .does(ctx -> swallow(() -> rig.insert(ctx, 1)))
            .register();
    jdbc.before(
        Faults.method("DataSource.getConnection"), raise(new SQLException("down", "08001")));

    rig.assertUnavailable(op.call(1), "DB_UNAVAILABLE");
  }

  static Stream<Exception> downstreamTimeouts() {
    return Stream.of(
        new TimeoutException(),
        new CancellationException(),
        new HttpTimeoutException("slow"),
        new UncheckedIOException(new SocketTimeoutException()),
        new ExecutionException(new TimeoutException()));
  }

  @ParameterizedTest
  @MethodSource("downstreamTimeouts")
  default void tellsADownstreamTimeoutFromTheCallersCancellation(Exception thrown, Rig rig) {
    CallOptions options = Rig.NEVER_SLOW.withCancellation(Cancellation.create());
    Op op = rig.handler().insertsId().does(Throwables.throwing(thrown)).register();

    try (var logs = new Logs()) {
      rig.assertUnavailable(op.call(1, options), "DOWNSTREAM_TIMEOUT");
      assertThat(logs.at(Level.WARN)).hasSize(1);
      assertThat(logs.at(Level.ERROR)).isEmpty();
    }
  }
}
