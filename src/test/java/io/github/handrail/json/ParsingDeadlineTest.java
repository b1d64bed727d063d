package io.github.handrail.json;

import static io.github.handrail.keys.Outcomes.failed;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.github.handrail.CallOptions;
import io.github.handrail.Cancellation;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Status;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Reading an input is part of the call, and stops when the call does. */
class ParsingDeadlineTest {
  private static Runnable onPoint = () -> {};

  /** All points with y = -31 x have one hash, which makes a set of them slow to fill. */
  record Point(int x, int y) {
    Point {
      onPoint.run();
    }
  }

  @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "kind")
  sealed interface Drawing {}

  record Dots(Set<Point> points) implements Drawing {}

  @ParameterizedTest
  @ValueSource(strings = {"{'kind':'Dots','points':[#]}", "{'points':[#],'kind':'Dots'}"})
  void stopsFillingASetOfCollidingRecords(String body) {
    String points =
        IntStream.range(0, 40_000)
            .mapToObj(x -> "{'x':" + x + ",'y':" + -31 * x + "}")
            .collect(Collectors.joining(","));
    var cancellation = Cancellation.create();
    int[] built = {0};
    onPoint =
        () -> {
          if (++built[0] == 100) {
            cancellation.cancel();
          }
        };

    try (Registry registry = Registry.builder().build()) {
      registry.register(new Echo<Drawing>() {});
      failed(
          registry.dispatchJson(
              "Echo",
              body.replace("#", points).replace('\'', '"').getBytes(UTF_8),
              RequestContext.anonymous(),
              CallOptions.defaults().withCancellation(cancellation)),
          Status.CANCELED);
    }
    assertThat(built[0]).isBetween(100, 120);
  }

  @Test
  void failsACallWhoseTimeRunsOutWhileItIsParsed() {
    Duration timeout = Duration.ofMillis(200);
    onPoint = () -> LockSupport.parkNanos(2 * timeout.toNanos());
    byte[] body = "{\"kind\":\"Dots\",\"points\":[{\"x\":1,\"y\":1}]}".getBytes(UTF_8);

    try (Registry registry = Registry.builder().build()) {
      registry.register(new Echo<Drawing>() {});
      CallOptions call = CallOptions.defaults().withTimeout(timeout);

      failed(
          registry.dispatchJson("Echo", body, RequestContext.anonymous(), call),
          Status.SERVICE_UNAVAILABLE,
          "DEADLINE_EXCEEDED");
    }
  }
}
