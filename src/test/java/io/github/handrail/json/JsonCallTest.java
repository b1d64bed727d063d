package io.github.handrail.json;

import static io.github.handrail.keys.Outcomes.failed;
import static io.github.handrail.keys.Outcomes.fresh;
import static io.github.handrail.keys.Outcomes.replayed;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonFormat;
import io.github.handrail.BaseHandler;
import io.github.handrail.CallOptions;
import io.github.handrail.HandlerContext;
import io.github.handrail.HandlerOptions;
import io.github.handrail.IdempotencyOptions;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.ScopeRequirement;
import io.github.handrail.Status;
import io.github.handrail.support.Database;
import io.github.handrail.support.TestDatabase;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Finding a handler by name, and the input that reaches it. */
class JsonCallTest {
  record Rename(UUID id, String name) {}

  static final class RenameFile extends BaseHandler<Rename, String> {
    @Override
    protected HandlerOptions defaultOptions() {
      return HandlerOptions.mutation()
          .withScopes(ScopeRequirement.anyOf("files.write"))
          .withJsonDispatch(true);
    }

    @Override
    protected Result<String> execute(Rename input, HandlerContext ctx) {
      return Result.ok(input.name());
    }
  }

  record Person(String name, int age) {}

  record Page<T>(List<T> items, Optional<String> next) {}

  record Times(
      Instant at,
      OffsetDateTime sent,
      ZonedDateTime due,
      Duration grace,
      @JsonFormat(pattern = "dd.MM.yyyy") LocalDate day) {}

  record Wide(long id, BigDecimal price) {}

  private static final String NAME = "Zo\u00eb \u5c71\u7530 \uD83D\uDE00";
  private static final RequestContext WRITER =
      RequestContext.builder().userId("u1").scopes("files.write").build();

  @AutoClose private final TestDatabase db = Database.H2.open();
  private final SimpleMeterRegistry meters = new SimpleMeterRegistry();
  private Registry registry;

  @BeforeEach
  void openRegistry() {
    registry =
        Registry.builder()
            .dataSource(db.pool())
            .meterRegistry(meters)
            .idempotency(IdempotencyOptions.defaults().withCreateTable(true))
            .build();
    registry.register(new RenameFile());
  }

  @AfterEach
  void closeRegistry() {
    registry.close();
  }

  @Test
  void replaysWhateverTheSpellingOfTheJson() {
    byte[] body =
        "{\"name\": \"a\", \"id\": \"00000000-0000-0000-0000-000000000001\"}".getBytes(UTF_8);
    byte[] respelled =
        "{\"id\":\"00000000-0000-0000-0000-000000000001\",\"name\":\"\\u0061\"}".getBytes(UTF_8);
    RequestContext request = WRITER;
    CallOptions call = CallOptions.defaults().withIdempotencyKey("k");

    Result<?> result = registry.dispatchJson("RenameFile", body, request, call);

    assertThat(fresh(result)).isEqualTo("a");
    assertThat(replayed(registry.dispatchJson("RenameFile", respelled, request, call)))
        .isEqualTo("a");
  }

  @Test
  void answersAHandlerWithoutJsonDispatchLikeOneThatDoesNotExist() {
    registry.register(
        new Echo<Person>() {
          @Override
          protected HandlerOptions defaultOptions() {
            return HandlerOptions.nonTransactional();
          }
        });

    var closed = failed(Echo.send(registry, "{'name':'a','age':1}"), Status.NOT_FOUND);
    var missing =
        failed(registry.dispatchJson("Nobody", "{}".getBytes(UTF_8), WRITER), Status.NOT_FOUND);

    assertThat(closed.message()).isEqualTo(missing.message());
    assertThat(missing.traceId()).isNotEmpty();
    assertThat(meters.find("handrail.handler.invoked").tag("handler", "Nobody").meters()).isEmpty();
  }

  @Test
  void checksScopesBeforeParsing() {
    byte[] malformed = "{".getBytes(UTF_8);

    failed(
        registry.dispatchJson("RenameFile", malformed, RequestContext.anonymous()),
        Status.FORBIDDEN);
    failed(registry.dispatchJson("RenameFile", malformed, WRITER), Status.VALIDATION_FAILED);

    assertThat(
            meters.get("handrail.handler.invoked").tag("handler", "RenameFile").counter().count())
        .isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'name':'" + NAME + "','age':7}",
        "\uFEFF{'name':'" + NAME + "','age':7}",
        "\r\n{\r\n\t'age' : 7,\r\n\t'name' : '" + NAME + "'\r\n}\r\n",
        "{'age':7,'name':'Zo\\u00eb \\u5c71\\u7530 \\ud83d\\ude00'}"
      })
  void readsJsonAsPeopleSendIt(String json) {
    assertThat(fresh(new Echo<Person>() {}.receive(json))).isEqualTo(new Person(NAME, 7));
  }

  @Test
  void readsGenericsAndTakesAMissingOptionalAsEmpty() {
    Result<?> result = new Echo<Page<Person>>() {}.receive("{'items':[{'age':1}]}");

    assertThat(fresh(result)).isEqualTo(new Page<>(List.of(new Person(null, 1)), Optional.empty()));
  }

  @Test
  void namesAPrimitiveThatIsMissing() {
    var failure = failed(new Echo<Person>() {}.receive("{'name':'a'}"), Status.VALIDATION_FAILED);

    assertThat(failure.inputErrors()).singleElement().asString().contains("/age", "Missing member");
  }

  @Test
  void keepsOffsetsZonesAndDeclaredPatterns() {
    String json =
        "{'at':'2031-01-01T00:00:00.000000001Z','sent':'2031-01-01T10:00:00+05:30',"
            + "'due':'2031-07-01T10:00:00+02:00[Europe/Paris]','grace':'PT1M','day':'01.02.2031'}";

    assertThat(fresh(new Echo<Times>() {}.receive(json)))
        .isEqualTo(
            new Times(
                Instant.parse("2031-01-01T00:00:00.000000001Z"),
                OffsetDateTime.parse("2031-01-01T10:00+05:30"),
                ZonedDateTime.parse("2031-07-01T10:00+02:00[Europe/Paris]"),
                Duration.ofMinutes(1),
                LocalDate.of(2031, 2, 1)));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'id':9007199254740993,'price':0.10}",
        "{'id':'9007199254740993','price':'0.10'}"
      })
  void readsWideNumbersExactlyAlsoFromStrings(String json) {
    assertThat(fresh(new Echo<Wide>() {}.receive(json)))
        .isEqualTo(new Wide(9007199254740993L, new BigDecimal("0.10")));
  }

  record Wholes(byte a, Short b, int c, Long d, BigInteger e, OptionalInt f, List<Integer> g) {}

  @ParameterizedTest
  @ValueSource(strings = {"60", "60.0", "6e1", "6.0E+1", "600e-1", "'60'", "'60.00'"})
  void takesAWholeNumberInAnySpelling(String sixty) {
    String json = "{'a':#,'b':#,'c':#,'d':#,'e':#,'f':#,'g':[#]}".replace("#", sixty);

    assertThat(fresh(new Echo<Wholes>() {}.receive(json)))
        .isEqualTo(
            new Wholes(
                (byte) 60,
                (short) 60,
                60,
                60L,
                BigInteger.valueOf(60),
                OptionalInt.of(60),
                List.of(60)));
    assertThat(fresh(new Echo<long[]>() {}.receive("[" + sixty + "]"))).isEqualTo(new long[] {60});
  }

  @Test
  void keepsEveryDigitAndSignWhenItRespellsANumber() {
    assertThat(fresh(new Echo<Long>() {}.receive("9007199254740993.0")))
        .isEqualTo(9007199254740993L);
    assertThat(fresh(new Echo<double[]>() {}.receive("[-0.0,0.1,'2.5',1e-320]")))
        .isEqualTo(new double[] {-0.0, 0.1, 2.5, 1e-320});
    assertThat(fresh(new Echo<Wholes>() {}.receive("{'a':0e9,'c':-0.0}")))
        .isEqualTo(new Wholes((byte) 0, null, 0, null, null, OptionalInt.empty(), null));
    assertThat(fresh(new Echo<byte[]>() {}.receive("'AQI='"))).isEqualTo(new byte[] {1, 2});
  }

  @Test
  void takesAnEmptyObjectForAHandlerWithoutInput() {
    assertThat(fresh(new Echo<Void>() {}.receive("{}"))).isNull();
    assertThat(Echo.refusal(new Echo<Void>() {}.receive("{'a':1}")).pointer()).isEqualTo("/a");
  }

  @Test
  void blamesTheDeveloperForATypeThatJacksonCannotBuild() {
    var failure = failed(new Echo<Runnable>() {}.receive("{}"), Status.UNHANDLED_EXCEPTION);

    assertThat(failure.message()).contains("java.lang.Runnable", "@JsonCreator");
  }

  @Test
  void keepsEveryDigitOfAnUntypedNumberAlsoThroughAReplay() {
    registry.register(new Echo<Map<String, Object>>() {});
    byte[] body =
        "{\"a\":1.5,\"b\":0.10000000000000001,\"c\":0.12345678901234567890123}".getBytes(UTF_8);
    CallOptions call = CallOptions.defaults().withIdempotencyKey("k");
    var exact = new BigDecimal("0.12345678901234567890123");

    Object first = fresh(registry.dispatchJson("Echo", body, WRITER, call));

    assertThat(first).isEqualTo(Map.of("a", 1.5, "b", 0.1, "c", exact));
    assertThat(replayed(registry.dispatchJson("Echo", body, WRITER, call))).isEqualTo(first);
    assertThat(fresh(new Echo<JsonNode>() {}.receive("[" + exact + "]")))
        .hasToString("[" + exact + "]");
    assertThat(fresh(new Echo<Number>() {}.receive(exact.toString()))).isEqualTo(exact);
  }

  @Test
  void takesASpaceBetweenDateAndTime() {
    assertThat(fresh(new Echo<Instant>() {}.receive("'2031-01-15 10:30:00+01:00'")))
        .isEqualTo(Instant.parse("2031-01-15T09:30:00Z"));
    Echo.refusal(new Echo<LocalDate>() {}.receive("'2031-01-15 10:30:00'"));
  }
}
