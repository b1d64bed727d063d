package consumer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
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
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.slf4j.LoggerFactory;

class ConsumerTest {
  @RegisterExtension static final OpenTelemetryExtension TRACING = OpenTelemetryExtension.create();

  record Booking(LocalDate day, int seats) {}

  static final class Book extends BaseHandler<Booking, Booking> {
    @Override
    protected HandlerOptions defaultOptions() {
      return HandlerOptions.mutation().withJsonDispatch(true).withLogInput(true);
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

  @Test
  void theReadmesProgramPrintsWhatItsCommentsSay() {
    var output = new ByteArrayOutputStream();
    PrintStream original = System.out;
    System.setOut(new PrintStream(output, true, UTF_8));
    try {
      QuickStart.main(new String[0]);
    } finally {
      System.setOut(original);
    }

    assertEquals(
        List.of("CONFLICT", "FORBIDDEN", "OK", "Welcome, ada"),
        output.toString(UTF_8).lines().filter(line -> !line.contains(" DEBUG ")).sorted().toList());
  }

  /** Telemetry swallows a linkage error, so only its output shows that a version works. */
  @Test
  void eachDependencyDoesItsWork() {
    var meters = new SimpleMeterRegistry();
    var log = new ListAppender<ILoggingEvent>();
    log.start();
    ((Logger) LoggerFactory.getLogger(Book.class)).addAppender(log);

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
    assertTrue(
        log.list.stream().anyMatch(line -> line.getFormattedMessage().contains("2030-01-02")));
  }

  private static Result<?> book(Registry registry, String seats) {
    return registry.dispatchJson(
        "Book",
        ("{\"day\":\"2030-01-02\",\"seats\":" + seats + "}").getBytes(UTF_8),
        RequestContext.builder().userId("u1").build(),
        CallOptions.defaults().withIdempotencyKey("k1"));
  }
}
