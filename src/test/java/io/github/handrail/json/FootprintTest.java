package io.github.handrail.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.BaseHandler;
import io.github.handrail.Dispatchable;
import io.github.handrail.HandlerContext;
import io.github.handrail.HandlerOptions;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.support.Database;
import io.github.handrail.support.Jvm;
import io.github.handrail.support.TestDatabase;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** What JSON costs a JVM: nothing if it is not used, and little if it is abused. */
class FootprintTest {
  private static final RequestContext USER = RequestContext.builder().userId("u1").build();

  @Test
  void refusesTenTimesEachLimitInA64MbHeap() throws Exception {
    Jvm.Exit exit = Jvm.run(List.of("-Xmx64m", "-XX:+ExitOnOutOfMemoryError"), PastTheLimits.class);

    assertThat(exit.code()).as(exit.output()).isZero();
    assertThat(exit.output())
        .contains(
            "bytes: PAYLOAD_TOO_LARGE",
            "depth: PAYLOAD_TOO_LARGE",
            "batch: PAYLOAD_TOO_LARGE",
            "output: PAYLOAD_TOO_LARGE",
            "afterwards: OK");
  }

  @Test
  void loadsNoJacksonForAUserWithoutJsonCallsOrKeys() throws Exception {
    Jvm.Exit exit = Jvm.run(List.of("-verbose:class"), WithoutJson.class);

    assertThat(
            exit.output()
                .lines()
                .filter(line -> line.contains("result: OK") || line.contains(" tools.jackson.")))
        .containsExactly("result: OK");
  }

  record Repeat(int times) implements Dispatchable<List<String>> {}

  static final class RepeatHandler extends BaseHandler<Repeat, List<String>> {
    @Override
    protected Result<List<String>> execute(Repeat input, HandlerContext ctx) {
      return Result.ok(Collections.nCopies(input.times(), "x".repeat(1024)));
    }
  }

  static final class PastTheLimits {
    public static void main(String[] args) {
      try (var keyed = new Keyed(Registry.builder())) {
        Registry registry = keyed.registry;
        registry.register(new Echo<JsonNode>() {});
        var repeat = registry.register(new RepeatHandler());

        report("bytes", registry.dispatchJson("Echo", tenMebibytes(), USER));
        report("depth", Echo.send(registry, "[".repeat(640) + "]".repeat(640)));
        report("batch", registry.dispatchAll(Collections.nCopies(1_280, new Repeat(1)), USER));
        // A gigabyte as JSON, so the writer must stop early to pass.
        report("output", keyed.call(repeat, new Repeat(1 << 20), "k"));
        report("afterwards", keyed.call(repeat, new Repeat(1), "k"));
      }
    }

    /** As a tree, these empty objects would fill the heap several times. */
    private static byte[] tenMebibytes() {
      return ("[" + "{},".repeat((10 << 20) / 3) + "{}]").getBytes(UTF_8);
    }
  }

  static final class WithoutJson {
    public static void main(String[] args) {
      try (TestDatabase db = Database.H2.open();
          Registry registry =
              Registry.builder()
                  .dataSource(db.pool())
                  .defaults(HandlerOptions.defaults().withLogInput(true))
                  .build()) {
        registry.register(new RepeatHandler());
        report("result", registry.dispatchAll(List.of(new Repeat(1)), USER));
      }
    }
  }

  private static void report(String what, Result<?> result) {
    System.out.println(what + ": " + result.status());
  }
}
