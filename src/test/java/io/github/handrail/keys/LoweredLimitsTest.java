package io.github.handrail.keys;

import static io.github.handrail.keys.Outcomes.failed;
import static io.github.handrail.keys.Outcomes.fresh;
import static io.github.handrail.keys.Outcomes.replayed;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.CallOptions;
import io.github.handrail.HandlerOptions;
import io.github.handrail.Registry;
import io.github.handrail.Result;
import io.github.handrail.Status;
import io.github.handrail.support.Database;
import io.github.handrail.support.TestHandler;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/**
 * A limit that was lowered after a call succeeded refuses new calls, but not that call's repeat.
 */
class LoweredLimitsTest extends Shop {
  private static final byte[] BODY = "{\"a\":[[[\"four levels down\"]]]}".getBytes(UTF_8);

  LoweredLimitsTest() {
    super(Database.H2);
  }

  private Registry limited(UnaryOperator<Registry.Builder> limit) {
    Registry registry = registry(limit);
    placeOrder(registry);
    TestHandler.<Object, Object>of("Echo", (input, ctx) -> Result.ok(input))
        .options(HandlerOptions.mutation().withJsonDispatch(true))
        .register(registry);
    return registry;
  }

  private void assertRefusesOnlyNewCalls(
      UnaryOperator<Registry.Builder> limit, BiFunction<Registry, CallOptions, Result<?>> call) {
    Object first = fresh(call.apply(limited(builder -> builder), KEY));
    Registry later = limited(limit);

    assertThat((Object) replayed(call.apply(later, KEY))).isEqualTo(first);
    failed(call.apply(later, key("new")), Status.PAYLOAD_TOO_LARGE);
    assertThat(db.count("handrail_idempotency")).isEqualTo(1);
  }

  private static Result<?> echo(Registry registry, CallOptions call) {
    return registry.dispatchJson("Echo", BODY, ALICE, call);
  }

  @Test
  void replaysABatchThatIsNowTooLong() {
    assertRefusesOnlyNewCalls(
        builder -> builder.maxBatchSize(2),
        (registry, call) -> registry.dispatchAll(List.of(ORDER, ORDER, ORDER), ALICE, call));
  }

  @Test
  void replaysABodyThatIsNowTooLarge() {
    assertRefusesOnlyNewCalls(builder -> builder.maxJsonBytes(8), LoweredLimitsTest::echo);
  }

  @Test
  void replaysABodyThatIsNowTooDeep() {
    assertRefusesOnlyNewCalls(builder -> builder.maxJsonDepth(2), LoweredLimitsTest::echo);
  }

  @Test
  void replaysAnOutputThatIsNowTooLarge() {
    assertRefusesOnlyNewCalls(builder -> builder.maxStoredOutputBytes(8), LoweredLimitsTest::echo);
  }

  @Test
  void refusesAnotherLargeBodyUnderAKeyThatHasSucceeded() {
    fresh(limited(builder -> builder).dispatchJson("Echo", "{}".getBytes(UTF_8), ALICE, KEY));

    failed(echo(limited(builder -> builder.maxJsonBytes(8)), KEY), Status.PAYLOAD_TOO_LARGE);
  }
}
