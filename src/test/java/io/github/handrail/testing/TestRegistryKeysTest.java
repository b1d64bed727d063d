package io.github.handrail.testing;

import static io.github.handrail.keys.Outcomes.failed;
import static io.github.handrail.keys.Outcomes.fresh;
import static io.github.handrail.keys.Outcomes.replayed;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import com.fasterxml.jackson.annotation.JsonIgnore;
import io.github.handrail.BaseHandler;
import io.github.handrail.CallOptions;
import io.github.handrail.HandlerContext;
import io.github.handrail.HandlerOptions;
import io.github.handrail.IdempotencyOptions;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.Status;
import io.github.handrail.support.Logs;
import io.github.handrail.support.TestHandler;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Idempotency keys without a database. */
class TestRegistryKeysTest {
  private static final RequestContext ADA = RequestContext.builder().userId("ada").build();
  private static final CallOptions KEY = CallOptions.defaults().withIdempotencyKey("k");

  record Partly(int shown, @JsonIgnore String hidden) {}

  static final class Show extends BaseHandler<String, Partly> {
    @Override
    protected Result<Partly> execute(String hidden, HandlerContext ctx) {
      return Result.ok(new Partly(1, hidden));
    }
  }

  @AutoClose private final TestRegistry test = TestRegistry.create();
  private final AtomicInteger runs = new AtomicInteger();

  private TestHandler<String, Integer> count() {
    return TestHandler.of(
        "Count", (in, ctx) -> in.isEmpty() ? Result.conflict() : Result.ok(runs.incrementAndGet()));
  }

  @Test
  void runsAndReplaysAHandlerThatRequiresAKey() {
    var count =
        count()
            .options(HandlerOptions.mutation().withIdempotencyKeyRequired(true))
            .afterCommit((receipt, ctx) -> {})
            .register(test.registry());

    try (var logs = new Logs()) {
      failed(count.handle("a", ADA), Status.VALIDATION_FAILED, "IDEMPOTENCY_KEY_REQUIRED");
      failed(count.handle("", ADA, KEY), Status.CONFLICT);
      assertThat(fresh(count.handle("a", ADA, KEY))).isEqualTo(1);
      assertThat(replayed(count.handle("a", ADA, KEY))).isEqualTo(1);
      failed(count.handle("b", ADA, KEY), Status.UNPROCESSABLE);

      assertThat(test.runHooks()).hasSize(1);
      test.close();
      assertThat(logs.at(Level.WARN))
          .noneMatch(line -> !line.toLowerCase(Locale.ROOT).contains("slow"));
    }
  }

  @Test
  void resumesACommandWithoutRepeatingItsStep() {
    var count = count().register(test.registry());
    var down = new AtomicBoolean(true);
    var command =
        TestHandler.<String, Integer>of(
                "Command",
                (in, ctx) -> {
                  Result<Integer> step = count.handle(in, ctx.request(), ctx.step("count"));
                  return down.getAndSet(false) ? Result.unavailable("Try later.") : step;
                })
            .options(HandlerOptions.nonTransactional().withResume(Duration.ofMinutes(1)))
            .register(test.registry());

    failed(command.handle("a", ADA, KEY), Status.SERVICE_UNAVAILABLE);

    assertThat(fresh(command.handle("a", ADA, KEY))).isEqualTo(1);
    assertThat(replayed(command.handle("a", ADA, KEY))).isEqualTo(1);
  }

  @Test
  void keepsKeysWithTheOptionsOfProduction() {
    var options = IdempotencyOptions.defaults().withCreateTable(true);
    try (var own = TestRegistry.create(builder -> builder.idempotency(options))) {
      var count = count().options(HandlerOptions.nonTransactional()).register(own.registry());

      failed(count.handle("", ADA, KEY), Status.CONFLICT);
      assertThat(fresh(count.handle("a", ADA, KEY)))
          .isEqualTo(replayed(count.handle("a", ADA, KEY)));
    }
  }

  @Test
  void reportsOnceAnOutputThatAKeyCouldNotStoreAndLetsItsCallSucceed() {
    Show show = test.register(new Show());
    fresh(show.handle(null, ADA));
    assertThat(test.unstorableOutputs()).isEmpty();

    try (var logs = new Logs()) {
      fresh(show.handle("s3cret", ADA));
      fresh(show.handle("s3cret", ADA));

      assertThat(test.unstorableOutputs())
          .singleElement()
          .asString()
          .contains("Show", "Partly")
          .doesNotContain("s3cret");
      assertThat(logs.at(Level.WARN)).filteredOn(line -> line.contains("Partly")).hasSize(1);
    }
  }
}
