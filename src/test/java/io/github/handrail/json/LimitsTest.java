package io.github.handrail.json;

import static io.github.handrail.keys.Outcomes.failed;
import static io.github.handrail.keys.Outcomes.fresh;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import io.github.handrail.Dispatchable;
import io.github.handrail.HandlerOptions;
import io.github.handrail.Registry;
import io.github.handrail.Result;
import io.github.handrail.Status;
import java.util.Collections;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** Each limit admits exactly its value, and can be set. */
class LimitsTest {
  record Note(String text) implements Dispatchable<Note> {}

  @JsonIgnoreProperties("skipped")
  record Tolerant() {}

  private static Result<?> receive(Registry.Builder builder, String json) {
    return new Echo<Object>() {}.receive(builder, json);
  }

  private static String text(int bytes) {
    return "'" + "x".repeat(bytes - 2) + "'";
  }

  private static String nested(int depth) {
    return "[".repeat(depth) + "]".repeat(depth);
  }

  @Test
  void takesAMebibyteOfJsonByDefault() {
    fresh(receive(Registry.builder(), text(1 << 20)));
    failed(receive(Registry.builder(), text((1 << 20) + 1)), Status.PAYLOAD_TOO_LARGE);
    fresh(receive(Registry.builder().maxJsonBytes(2 << 20), text(2 << 20)));
  }

  @Test
  void takes64LevelsByDefault() {
    fresh(receive(Registry.builder(), nested(64)));
    assertThat(failed(receive(Registry.builder(), nested(65)), Status.PAYLOAD_TOO_LARGE).message())
        .contains("64 levels");
    fresh(receive(Registry.builder().maxJsonDepth(65), nested(65)));
  }

  @Test
  void countsTheDepthOfAMemberThatIsSkipped() {
    fresh(new Echo<Tolerant>() {}.receive("{'skipped':" + nested(63) + "}"));
    failed(
        new Echo<Tolerant>() {}.receive("{'skipped':" + nested(64) + "}"),
        Status.PAYLOAD_TOO_LARGE);
  }

  @Test
  void refusesANumberWithThousandsOfDigits() {
    failed(receive(Registry.builder(), "9".repeat(100_000)), Status.PAYLOAD_TOO_LARGE);
  }

  @Test
  void appliesTheStoredOutputLimitToABatchAsAWhole() {
    try (var keyed = new Keyed(Registry.builder().maxStoredOutputBytes(30).maxBatchSize(3))) {
      keyed.registry.register(
          new Echo<Note>() {
            @Override
            protected HandlerOptions defaultOptions() {
              return HandlerOptions.mutation();
            }
          });
      Function<Integer, Result<?>> batch =
          size ->
              keyed.call(
                  keyed.registry::dispatchAll,
                  Collections.nCopies(size, new Note("a")),
                  "k" + size);

      fresh(batch.apply(2));
      assertThat(failed(batch.apply(3), Status.PAYLOAD_TOO_LARGE).message()).contains("30 bytes");
      assertThat(failed(batch.apply(4), Status.PAYLOAD_TOO_LARGE).message())
          .contains("3 operations");
    }
  }
}
