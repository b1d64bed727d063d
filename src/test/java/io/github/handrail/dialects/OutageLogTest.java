package io.github.handrail.dialects;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.spi.ILoggingEvent;
import io.github.handrail.BaseHandler;
import io.github.handrail.CallOptions;
import io.github.handrail.Registry;
import io.github.handrail.Result;
import io.github.handrail.support.Logs;
import io.github.handrail.support.Poll;
import io.github.handrail.support.Relay;
import io.github.handrail.support.TestHandler;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The log stays readable when every call fails in the same way. */
@SuppressWarnings("CheckReturnValue") // Some calls are made only for their effects.
class OutageLogTest extends Fixture {
  private static final Pattern SUMMARY = Pattern.compile("^Left out (\\d+) repeated lines");
  private static final CallOptions NEVER_SLOW =
      CallOptions.defaults()
          .withSlowThreshold(Duration.ofDays(1))
          .withCriticalThreshold(Duration.ofDays(1));

  @AutoClose private final Logs logs = new Logs();

  @Test
  void logsAFewLinesAndCountsEveryCallWhileTheDatabaseIsDown() throws Exception {
    MeterRegistry meters = new SimpleMeterRegistry();
    open("POSTGRESQL");
    Relay relay = db.relay();
    registry = Registry.builder().dataSource(relay.dataSource()).meterRegistry(meters).build();
    var save =
        TestHandler.<Void, Void>of(
                "Save",
                (unused, ctx) -> {
                  execute(ctx.connection(), "insert into items values (1)");
                  return Result.ok();
                })
            .register(registry);
    relay.close();
    // A listener that is closing may still accept one connection.
    Poll.until(
        "it is down",
        () -> catchThrowable(() -> relay.dataSource().getConnection().close()) != null);

    for (int i = 0; i < 2_000; i++) {
      save.handle(null, USER, NEVER_SLOW.withSlowThreshold(Duration.ofNanos(1)));
    }

    assertThat(warnings()).hasSizeLessThan(36);
    assertThat(stackTraces()).isEqualTo(1);
    assertThat(meters.get("handrail.handler.failed").counter().count()).isEqualTo(2_000);
  }

  @Test
  void logsEachDifferentStackTrace() {
    BaseHandler<Exception, Void> handler = thrower();
    List<Exception> errors =
        List.of(
            new SQLException("down", "08001"), new SQLException("down", "08006"), madeElsewhere());

    for (int i = 0; i < 50; i++) {
      errors.forEach(e -> handler.handle(e, USER, NEVER_SLOW));
    }

    assertThat(stackTraces()).isEqualTo(3);
  }

  @Test
  void summarisesAKindOfLineBeforeForgettingIt() {
    BaseHandler<Exception, Void> handler = thrower();
    failAlike(handler, 100);

    for (int code = 1; code <= 1_000; code++) {
      handler.handle(new SQLException("other", "42000", code), USER, NEVER_SLOW);
    }

    assertThat(accountedFor("DB_UNAVAILABLE")).isEqualTo(100);
    assertThat(logs.events())
        .filteredOn(event -> SUMMARY.matcher(event.getFormattedMessage()).find())
        .isNotEmpty()
        .allMatch(event -> event.getMDCPropertyMap().isEmpty());
  }

  private static SQLException madeElsewhere() {
    return new SQLException("down", "08001");
  }

  @Test
  void saysHowManyLinesWereLeftOutOnceCallsSucceedAgain() throws Exception {
    BaseHandler<Exception, Void> handler = thrower();
    failAlike(handler, 100);

    Poll.until(
        "every failure is accounted for",
        () ->
            handler.handle(null, USER, NEVER_SLOW).isSuccess()
                && accountedFor("DB_UNAVAILABLE") == 100);
  }

  @Test
  void saysHowManyLinesWereLeftOutWhenTheRegistryCloses() {
    failAlike(thrower(), 100);

    registry.close();

    assertThat(accountedFor("DB_UNAVAILABLE")).isEqualTo(100);
  }

  /** A handler that throws its input, if it has one. */
  private BaseHandler<Exception, Void> thrower() {
    start("H2");
    return TestHandler.<Exception, Void>of(
            "Thrower",
            (e, ctx) -> {
              if (e != null) {
                throw e;
              }
              return Result.ok();
            })
        .register(registry);
  }

  private static void failAlike(BaseHandler<Exception, Void> handler, int calls) {
    for (int i = 0; i < calls; i++) {
      handler.handle(new SQLException("down", "08001"), USER, NEVER_SLOW);
    }
  }

  /** How many lines with this text were either logged or counted in a summary. */
  private long accountedFor(String text) {
    return warnings().stream()
        .filter(line -> line.contains(text))
        .map(SUMMARY::matcher)
        .mapToLong(summary -> summary.find() ? Long.parseLong(summary.group(1)) : 1)
        .sum();
  }

  private List<String> warnings() {
    return logs.events().stream()
        .filter(event -> event.getLevel().isGreaterOrEqual(Level.WARN))
        .map(ILoggingEvent::getFormattedMessage)
        .toList();
  }

  private long stackTraces() {
    return logs.events().stream().filter(event -> event.getThrowableProxy() != null).count();
  }
}
