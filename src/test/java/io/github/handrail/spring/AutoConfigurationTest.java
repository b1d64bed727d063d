package io.github.handrail.spring;

import static io.github.handrail.spring.Application.REQUEST;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import io.github.handrail.BaseHandler;
import io.github.handrail.CallOptions;
import io.github.handrail.HandlerOptions;
import io.github.handrail.Interceptor;
import io.github.handrail.Registry;
import io.github.handrail.Result;
import io.github.handrail.Status;
import io.github.handrail.spring.Application.AddNote;
import io.github.handrail.spring.Application.Note;
import io.github.handrail.support.Logs;
import io.github.handrail.support.Signal;
import io.github.handrail.support.TestHandler;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.annotation.Order;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.util.ClassUtils;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.json.JsonMapper;

/** The registry is made from what the application already has. */
class AutoConfigurationTest {
  private final ApplicationContextRunner app = Application.runner().withBean(AddNote.class);

  private static Result<Void> add(ApplicationContext context, String text) {
    return context.getBean(AddNote.class).handle(new Note(text), REQUEST);
  }

  private static List<String> notes(ApplicationContext context) {
    return context.getBean(JdbcTemplate.class).queryForList("select text from notes", String.class);
  }

  @Test
  void isFoundByBoot() {
    assertThat(ImportCandidates.load(AutoConfiguration.class, null))
        .contains(
            HandrailAutoConfiguration.class.getName(),
            HandrailWebAutoConfiguration.class.getName());
  }

  @Test
  void usesTheApplicationsTransactionManager() {
    List<String> begun = new ArrayList<>();
    var listener =
        new TransactionExecutionListener() {
          @Override
          public void beforeBegin(TransactionExecution transaction) {
            begun.add(transaction.getTransactionName());
          }
        };

    app.run(
        context -> {
          context.getBean(JdbcTransactionManager.class).addListener(listener);

          assertThat(add(context, "good").status()).isEqualTo(Status.OK);
          assertThat(add(context, "bad").status()).isEqualTo(Status.CONFLICT);
          assertThat(notes(context)).containsExactly("good");
          assertThat(begun).containsExactly("AddNote", "AddNote");
        });
  }

  @Test
  void usesTheApplicationsMetersTracerAndMapper() {
    var meters = new SimpleMeterRegistry();
    var spans = InMemorySpanExporter.create();
    var tracer = SdkTracerProvider.builder().addSpanProcessor(SimpleSpanProcessor.create(spans));
    var mapper = JsonMapper.builder().propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE);

    app.withBean(MeterRegistry.class, () -> meters)
        .withBean(
            OpenTelemetry.class,
            () -> OpenTelemetrySdk.builder().setTracerProvider(tracer.build()).build())
        .withBean(JsonMapper.class, mapper::build)
        .run(
            context -> {
              byte[] json = "{\"note_text\": \"a\"}".getBytes(UTF_8);
              context.getBean(Registry.class).dispatchJson("AddNote", json, REQUEST).orElseThrow();

              assertThat(notes(context)).containsExactly("a");
              assertThat(meters.get("handrail.handler.succeeded").counter().count()).isEqualTo(1);
              assertThat(spans.getFinishedSpanItems()).map(SpanData::getName).contains("AddNote");
            });
  }

  static class Extensions {
    final List<String> passed = new ArrayList<>();

    @Bean
    RegistryCustomizer registrySettings() {
      return builder -> builder.env(String.class, "eu-west").maxBatchSize(16);
    }

    @Bean
    @Order(2)
    Interceptor second() {
      return invocation -> {
        passed.add(invocation.context().env(String.class));
        return invocation.proceed();
      };
    }

    @Bean
    @Order(1)
    Interceptor first() {
      return invocation -> {
        passed.add("first");
        return invocation.proceed();
      };
    }
  }

  @Test
  void appliesInterceptorsInOrderAndCustomizers() {
    app.withBean(Extensions.class)
        .run(
            context -> {
              add(context, "a").orElseThrow();
              assertThat(context.getBean(Extensions.class).passed)
                  .containsExactly("first", "eu-west");
            });
  }

  static class OwnRegistry {
    @Bean
    Registry own(DataSource pool, PlatformTransactionManager manager) {
      return Registry.builder()
          .dataSource(pool)
          .transactions(SpringTransactions.of(manager, pool))
          .build();
    }
  }

  @Test
  void registersHandlersInTheApplicationsOwnRegistry() {
    app.withBean(OwnRegistry.class)
        .run(
            context -> {
              assertThat(context).getBeanNames(Registry.class).containsExactly("own");
              context.getBean(Registry.class).dispatch(new Note("a"), REQUEST).orElseThrow();
              assertThat(notes(context)).containsExactly("a");
            });
  }

  private static ApplicationContextRunner alone() {
    return new ApplicationContextRunner()
        .withConfiguration(AutoConfigurations.of(HandrailAutoConfiguration.class));
  }

  @Test
  void joinsJdbcTemplateEvenWithoutATransactionManager() {
    app.run(
        other ->
            alone()
                .withBean(DataSource.class, () -> other.getBean(DataSource.class))
                .withBean(JdbcTemplate.class, () -> other.getBean(JdbcTemplate.class))
                .withBean(AddNote.class)
                .run(
                    context -> {
                      assertThat(add(context, "bad").status()).isEqualTo(Status.CONFLICT);
                      assertThat(notes(context)).isEmpty();
                    }));
  }

  @Test
  @SuppressWarnings("CheckReturnValue") // Called for its effects.
  void appliesTheTimeoutAndShowsExceptionMessagesWithoutADatabase() {
    var handler =
        TestHandler.<Void, Void>of(
                "remote",
                (none, ctx) -> {
                  throw new IOException(ctx.remaining().orElseThrow().toDays() + " days left");
                })
            .options(HandlerOptions.nonTransactional())
            .build();

    try (var logs = new Logs()) {
      alone()
          .withBean(BaseHandler.class, () -> handler)
          .withPropertyValues("handrail.timeout=60h", "handrail.log-exception-messages=true")
          .run(context -> handler.handle(null, REQUEST));

      assertThat(logs.text()).contains("2 days left");
    }
  }

  @Test
  void waitsForAStuckHookOnlyForTheGracePeriod() {
    var started = new Signal();
    var interrupted = new Signal();
    var handler =
        TestHandler.<Void, Void>of("stuck", (none, ctx) -> Result.ok())
            .afterCommit(
                (receipt, ctx) -> {
                  started.fire();
                  try {
                    Thread.sleep(Duration.ofSeconds(25).toMillis());
                  } catch (InterruptedException e) {
                    interrupted.fire();
                  }
                })
            .build();

    app.withBean(BaseHandler.class, () -> handler)
        .withPropertyValues("handrail.shutdown-grace=0")
        .run(
            context -> {
              handler.handle(null, REQUEST).orElseThrow();
              started.await();
            });

    interrupted.await();
  }

  @Test
  void createsTheKeyTableAndKeepsKeysAsLongAsAsked() {
    app.withPropertyValues(
            "handrail.idempotency.create-table=true", "handrail.idempotency.retention=30d")
        .run(
            context -> {
              CallOptions keyed = CallOptions.defaults().withIdempotencyKey("k");
              for (int i = 0; i < 2; i++) {
                context.getBean(AddNote.class).handle(new Note("a"), REQUEST, keyed).orElseThrow();
              }

              assertThat(notes(context)).containsExactly("a");
              assertThat(
                      context
                          .getBean(JdbcTemplate.class)
                          .queryForObject(
                              "select expires_at from handrail_idempotency", Long.class))
                  .isGreaterThan(Instant.now().plus(Duration.ofDays(28)).getEpochSecond());
            });
  }

  @Test
  void describesEveryPropertyForIdes() throws IOException {
    var metadata =
        JsonMapper.shared()
            .readTree(
                Files.readString(
                    Path.of("src/main/resources/META-INF/spring-configuration-metadata.json")));

    assertThat(metadata.get("properties").valueStream())
        .map(property -> property.get("name").asString() + " " + property.get("type").asString())
        .containsExactlyInAnyOrderElementsOf(
            Stream.concat(properties("handrail", HandrailProperties.class), switches()).toList());
  }

  private static Stream<String> switches() throws IOException {
    var condition = Pattern.compile("OnBooleanProperty\\(name = \"(.*?)\"");
    try (Stream<Path> files = Files.list(Path.of("src/main/java/io/github/handrail/spring"))) {
      return files.toList().stream()
          .flatMap(file -> condition.matcher(contentOf(file.toFile())).results())
          .map(found -> found.group(1) + " java.lang.Boolean");
    }
  }

  private static Stream<String> properties(String name, Class<?> type) {
    if (!type.isRecord()) {
      return Stream.of(name + " " + ClassUtils.resolvePrimitiveIfNecessary(type).getName());
    }
    return Stream.of(type.getRecordComponents())
        .flatMap(
            part ->
                properties(
                    name + "." + DataObjectPropertyName.toDashedForm(part.getName()),
                    part.getType()));
  }
}
