package consumer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.github.handrail.BaseHandler;
import io.github.handrail.CallOptions;
import io.github.handrail.HandlerContext;
import io.github.handrail.HandlerOptions;
import io.github.handrail.IdempotencyOptions;
import io.github.handrail.Receipt;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.example.QuickStart;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.opentelemetry.sdk.testing.junit5.OpenTelemetryExtension;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.time.LocalDate;
import java.util.List;
import org.h2.jdbcx.JdbcConnectionPool;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ConsumerTest {
  @RegisterExtension static final OpenTelemetryExtension TRACING = OpenTelemetryExtension.create();

  record Booking(LocalDate day, int seats) {}

  static final class Book extends BaseHandler<Booking, Booking> {
    @Override
    protected HandlerOptions defaultOptions() {
      return HandlerOptions.mutation().withJsonDispatch(true);
    }

    @Override
    protected Result<Booking> execute(Booking input, HandlerContext ctx) {
      return Result.ok(input);
    }

    @Override
    protected void afterCommit(Receipt<Booking, Booking> receipt, HandlerContext ctx) {
      throw new IllegalStateException();
    }
  }

  private final PrintStream out = System.out;
  private final PrintStream err = System.err;
  private final ByteArrayOutputStream output = new ByteArrayOutputStream();

  @BeforeEach
  void capture() {
    System.setOut(new PrintStream(output, true, UTF_8));
    System.setErr(System.out);
  }

  @AfterEach
  void restore() {
    System.setOut(out);
    System.setErr(err);
  }

  @Test
  void theReadmesProgramPrintsWhatItsCommentsSay() {
    QuickStart.main(new String[0]);

    assertEquals(
        List.of("CONFLICT", "FORBIDDEN", "OK", "Welcome, ada"),
        // A cold JVM may pass the slow threshold.
        output
            .toString(UTF_8)
            .lines()
            .filter(line -> !line.matches(".* (WARN|ERROR) .* ms.*"))
            .sorted()
            .toList());
  }

  /** Telemetry swallows a linkage error, so only its output shows that a version works. */
  @Test
  void eachDependencyDoesItsWork() {
    var meters = new SimpleMeterRegistry();

    try (Registry registry =
        Registry.builder()
            .dataSource(JdbcConnectionPool.create("jdbc:h2:mem:bookings", "", ""))
            .meterRegistry(meters)
            .openTelemetry(TRACING.getOpenTelemetry())
            .idempotency(IdempotencyOptions.defaults().withCreateTable(true))
            .build()) {
      registry.register(new Book());
      var booking = new Booking(LocalDate.of(2030, 1, 2), 3);
      assertEquals(booking, book(registry, "3").orElseThrow());
      assertEquals(booking, book(registry, "3").orElseThrow());
      var lossy = (Result.Failure<?>) book(registry, "1.5");
      assertEquals("/seats", lossy.inputErrors().get(0).pointer());
    }

    assertEquals(1, meters.get("handrail.handler.replayed").counter().count());
    assertEquals(1, meters.get("handrail.hook.failed").counter().count());
    assertEquals(1, meters.get("handrail.hook.duration").timer().count());
    assertEquals(
        1,
        TRACING.getSpans().stream().filter(span -> span.getParentSpanContext().isValid()).count());
    assertTrue(output.toString(UTF_8).contains("IllegalStateException"));
  }

  private static Result<?> book(Registry registry, String seats) {
    return registry.dispatchJson(
        "Book",
        ("{\"day\":\"2030-01-02\",\"seats\":" + seats + "}").getBytes(UTF_8),
        RequestContext.builder().userId("u1").build(),
        CallOptions.defaults().withIdempotencyKey("k1"));
  }
}
