package io.github.handrail.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.HandlerContext;
import io.github.handrail.HandlerOptions;
import io.github.handrail.HookOptions;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.support.Database;
import io.github.handrail.support.Logs;
import io.github.handrail.support.Signal;
import io.github.handrail.support.Sql;
import io.github.handrail.support.TestDatabase;
import io.github.handrail.support.TestHandler;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.slf4j.MDC;

/** H2 behind HikariCP, with the real OpenTelemetry SDK, Prometheus and Logback listening. */
abstract class PipelineFixture {
  static final RequestContext USER =
      RequestContext.builder().userId("u1").scopes("notes.write").build();
  static final Duration NEVER = Duration.ofHours(1);

  final TestDatabase database = Database.H2.open();
  final DataSource pool = database.pool();
  final Logs logs = new Logs();
  final InMemorySpanExporter spans = InMemorySpanExporter.create();
  final PrometheusMeterRegistry meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  final OpenTelemetrySdk otel =
      OpenTelemetrySdk.builder()
          .setTracerProvider(
              SdkTracerProvider.builder()
                  .addSpanProcessor(SimpleSpanProcessor.create(spans))
                  .build())
          .build();
  private final List<Registry> registries = new ArrayList<>();
  final Registry registry = open(builder());

  @BeforeEach
  final void createTable() {
    database.execute("create table notes (text varchar(100) primary key)");
  }

  @AfterEach
  final void closeAll() {
    registries.forEach(Registry::close);
    logs.close();
    database.close();
    MDC.clear();
  }

  /** A slow machine must not add warnings to the log, so the thresholds are out of reach. */
  final Registry.Builder builder() {
    return Registry.builder()
        .dataSource(pool)
        .meterRegistry(meters)
        .openTelemetry(otel)
        .defaults(HandlerOptions.defaults().withSlowThreshold(NEVER).withCriticalThreshold(NEVER));
  }

  final Registry open(Registry.Builder builder) {
    Registry built = builder.build();
    registries.add(built);
    return built;
  }

  static Result<String> insert(String text, HandlerContext ctx) throws SQLException {
    Sql.update(ctx.connection(), "insert into notes values (?)", text);
    return Result.ok(text);
  }

  static TestHandler<String, String> addNote() {
    return TestHandler.of("AddNote", PipelineFixture::insert);
  }

  /** A handler that inserts its input and then throws. */
  static TestHandler<String, String> throwing(Exception thrown) {
    return TestHandler.of(
        "Throwing",
        (text, ctx) -> {
          insert(text, ctx);
          throw thrown;
        });
  }

  static HandlerOptions hooks(int capacity, int concurrency) {
    return HandlerOptions.mutation()
        .withHooks(HookOptions.defaults().withCapacity(capacity).withConcurrency(concurrency));
  }

  static <T> Result.Failure<T> failure(Result<T> result) {
    assertThat(result).isInstanceOf(Result.Failure.class);
    return (Result.Failure<T>) result;
  }

  static void awaitHooks(Registry registry) {
    assertThat(registry.awaitHooks(Signal.PATIENCE)).isTrue();
  }

  final List<String> notes() {
    return database.strings("select text from notes order by text");
  }

  final SpanData span(String name) {
    List<SpanData> named =
        spans.getFinishedSpanItems().stream().filter(span -> span.getName().equals(name)).toList();
    assertThat(named).hasSize(1);
    return named.get(0);
  }

  final List<String> scrape() {
    return meters.scrape().lines().filter(line -> !line.startsWith("#")).toList();
  }
}
