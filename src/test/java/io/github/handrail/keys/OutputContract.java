package io.github.handrail.keys;

import static io.github.handrail.keys.Outcomes.failed;
import static io.github.handrail.keys.Outcomes.fresh;
import static io.github.handrail.keys.Outcomes.replayed;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.github.handrail.BaseHandler;
import io.github.handrail.HandlerContext;
import io.github.handrail.Result;
import io.github.handrail.Status;
import io.github.handrail.support.Sql;
import io.github.handrail.support.TestDatabase;
import java.math.BigDecimal;
import java.net.InetSocketAddress;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** What can be stored under a key, and what must fail before the commit. */
abstract class OutputContract extends Shop {
  record Page<T>(List<T> items, Optional<String> next) {}

  record Line(
      BigDecimal price,
      ZonedDateTime due,
      OffsetDateTime sent,
      Map<UUID, Long> stock,
      JsonNode extra,
      String note) {}

  record Partly(int shown, @JsonIgnore String hidden) {}

  /** Equal by id, as entities are. */
  record Entity(int id, @JsonIgnore String state) {
    @Override
    public boolean equals(Object other) {
      return other instanceof Entity entity && entity.id == id;
    }

    @Override
    public int hashCode() {
      return id;
    }
  }

  record Before(int kept, String removed) {}

  record After(int kept, String added) {}

  /** Writes a row and returns a given output. Each use is a subclass, which fixes the type. */
  abstract static class Returning<T> extends BaseHandler<Object, T> {
    private final T output;

    Returning(T output) {
      this.output = output;
    }

    @Override
    protected String name() {
      return "Returning";
    }

    @Override
    protected Result<T> execute(Object input, HandlerContext ctx) throws SQLException {
      Sql.update(ctx.connection(), "insert into orders values (1)");
      return Result.ok(output);
    }
  }

  OutputContract(TestDatabase.Source source) {
    super(source);
  }

  private <T> Result<T> call(Returning<T> handler) {
    return registry().register(handler).handle("input", ALICE, KEY);
  }

  private <T> void assertReplays(Returning<T> handler) {
    T first = fresh(call(handler));

    assertThat(replayed(handler.handle("input", ALICE, KEY))).isEqualTo(first);
  }

  @Test
  void replaysGenericsScalesZonesAndOddText() {
    var line =
        new Line(
            new BigDecimal("12.50"),
            ZonedDateTime.parse("2031-03-30T03:30:00.123456789+02:00[Europe/Paris]"),
            OffsetDateTime.parse("2031-01-01T10:00-03:30"),
            Map.of(UUID.randomUUID(), 5L),
            null,
            "nul \0, lone \uD800, \u00e9\uD83D\uDE00 ");

    assertReplays(new Returning<Page<Line>>(new Page<>(List.of(line), Optional.empty())) {});
  }

  @Test
  void replaysAnAbsentOutput() {
    assertReplays(new Returning<Void>(null) {});
  }

  @Test
  void replaysAnOutputOfExactlyTheLimit() {
    assertReplays(new Returning<String>("x".repeat((1 << 20) - 2)) {});
  }

  @Test
  void rollsBackAnOutputOneBytePastTheLimit() {
    failed(call(new Returning<String>("x".repeat((1 << 20) - 1)) {}), Status.PAYLOAD_TOO_LARGE);

    assertNothingKept();
  }

  @Test
  void rollsBackAnOutputThatCannotBeReadBack() {
    var failure = failed(call(new Returning<Runnable>(() -> {}) {}), Status.UNHANDLED_EXCEPTION);

    assertThat(failure.message()).contains("java.lang.Runnable", "cannot be read back");
    assertNothingKept();
  }

  @Test
  void rollsBackAnOutputThatWouldReplayDifferently() {
    var failure =
        failed(call(new Returning<Partly>(new Partly(1, "s3cret")) {}), Status.UNHANDLED_EXCEPTION);

    assertThat(failure.message()).contains("Partly", "not the same").doesNotContain("s3cret");
    assertNothingKept();
  }

  @Test
  void replaysIntoAnOutputTypeThatHasGainedAMemberWhichMayBeNull() {
    fresh(call(new Returning<Before>(new Before(7, null)) {}));

    assertThat(replayed(call(new Returning<After>(new After(0, "new")) {})))
        .isEqualTo(new After(7, null));
  }

  @Test
  void saysThatTheFirstCallSucceededWhenAMemberWasRenamed() {
    fresh(call(new Returning<Before>(new Before(7, "moved")) {}));

    Result<After> repeat = call(new Returning<After>(new After(0, "new")) {});

    assertThat(failed(repeat, Status.CONFLICT, "IDEMPOTENCY_REPLAY_UNREADABLE").message())
        .contains("succeeded");
    assertThat(db.count("orders")).isEqualTo(1);
  }

  @Test
  void neverRunsAgainWhenAStoredOutputNoLongerFitsItsType() {
    fresh(call(new Returning<String>("text") {}));

    failed(
        call(new Returning<After>(new After(0, "new")) {}),
        Status.CONFLICT,
        "IDEMPOTENCY_REPLAY_UNREADABLE");
    assertThat(db.count("orders")).isEqualTo(1);
  }

  @Test
  void doesNotTrustAnEqualsThatSkipsWhatAReplayWouldLose() {
    failed(call(new Returning<Entity>(new Entity(1, "paid")) {}), Status.UNHANDLED_EXCEPTION);

    assertNothingKept();
  }

  @Test
  void replaysAnOutputThatOnlyItsEqualsCanCompare() {
    assertReplays(
        new Returning<InetSocketAddress>(InetSocketAddress.createUnresolved("localhost", 80)) {});
  }

  @Test
  void replaysAListOfAnotherClassByItsElements() {
    List<String> names = new ArrayList<>(List.of("a")) {};

    assertReplays(new Returning<List<String>>(names) {});
  }
}
