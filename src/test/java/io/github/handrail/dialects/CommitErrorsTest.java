package io.github.handrail.dialects;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.CallOptions;
import io.github.handrail.IdempotencyOptions;
import io.github.handrail.Registry;
import io.github.handrail.Result;
import io.github.handrail.support.Faults;
import io.github.handrail.support.TestHandler;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An error in answer to a commit means rolled back. Any other leaves the outcome unknown. */
class CommitErrorsTest extends Fixture {
  private void startWithDeferredTrigger(String body) {
    open("POSTGRESQL");
    db.execute(
        "create function objection() returns trigger language plpgsql as $$ begin "
            + body
            + "; return null; end $$",
        "create constraint trigger objects after insert on items initially deferred for each row execute function objection()");
    var keys = IdempotencyOptions.defaults().withCreateTable(true);
    registry = Registry.builder().dataSource(db.pool()).idempotency(keys).build();
  }

  @ParameterizedTest
  @CsvSource({
    "P0001, UNHANDLED_EXCEPTION",
    "42501, UNHANDLED_EXCEPTION",
    "23514, CHECK_VIOLATION",
    "55P03, DB_TIMEOUT",
    "53100, DB_UNAVAILABLE",
    "40003, OUTCOME_UNKNOWN",
    "08P01, OUTCOME_UNKNOWN"
  })
  void mapsWhatADeferredTriggerRaises(String state, String code) {
    startWithDeferredTrigger("raise sqlstate '" + state + "'");

    assertFailed(mutate(connection -> {}), code);
  }

  @Test
  void doesNotInviteARetryOfAKeyedCallThatATriggerRefused() {
    startWithDeferredTrigger("raise 'no'");
    var handler =
        TestHandler.<Integer, Void>of(
                "Keyed",
                (id, ctx) -> {
                  execute(ctx.connection(), "insert into items values (1)");
                  return Result.ok();
                })
            .register(registry);

    Result<Void> result = handler.handle(1, USER, CallOptions.defaults().withIdempotencyKey("k"));

    assertThat(assertFailed(result, "UNHANDLED_EXCEPTION").retryable()).isFalse();
  }

  @Test
  void doesNotKnowTheOutcomeWhenTheServerEndsTheSession() {
    startWithDeferredTrigger("perform pg_terminate_backend(pg_backend_pid()), pg_sleep(5)");

    assertFailed(mutate(connection -> {}), "OUTCOME_UNKNOWN");
  }

  @ParameterizedTest
  @CsvSource({
    "MARIADB, HY000, 1290, DB_UNAVAILABLE, --read-only",
    "MARIADB, HY000, 1205, DB_TIMEOUT, lock wait",
    "MARIADB, 40001, 1213, TRANSACTION_CONFLICT, certification failed",
    "MARIADB, XAE07, 1399, UNHANDLED_EXCEPTION, in an XA transaction",
    "MARIADB, HY000, 1180, OUTCOME_UNKNOWN, error during COMMIT",
    "MARIADB, 70100, 1317, OUTCOME_UNKNOWN, interrupted",
    "MARIADB, 70100, 1927, OUTCOME_UNKNOWN, killed",
    "MARIADB, HY000, 2013, OUTCOME_UNKNOWN, lost by a proxy",
    "MARIADB, HY000, 0, OUTCOME_UNKNOWN, from no server",
    "MYSQL, 40000, 3101, TRANSACTION_CONFLICT, the group said no",
    "MYSQL, HY000, 3100, OUTCOME_UNKNOWN, the group did not say",
    "POSTGRESQL, P0001, 0, OUTCOME_UNKNOWN, from no server",
    "HSQLDB, 40002, 0, UNHANDLED_EXCEPTION, rolled back",
    "HSQLDB, 40003, 0, OUTCOME_UNKNOWN, completion unknown"
  })
  void mapsAnErrorFromTheCommit(String name, String state, int number, String code, String text) {
    open(name);
    var jdbc = new Faults();
    connect(jdbc.wrap(db.pool()));
    jdbc.before(Faults.commit(), Faults.raise(new SQLException(text, state, number)));

    assertFailed(mutate(connection -> {}), code);
  }
}
