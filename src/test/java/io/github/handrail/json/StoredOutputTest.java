package io.github.handrail.json;

import static io.github.handrail.keys.Outcomes.failed;
import static io.github.handrail.keys.Outcomes.fresh;
import static io.github.handrail.keys.Outcomes.replayed;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonValue;
import com.google.protobuf.ByteString;
import com.google.protobuf.StringValue;
import com.google.protobuf.Struct;
import com.google.protobuf.Value;
import io.github.handrail.BaseHandler;
import io.github.handrail.CallOptions;
import io.github.handrail.Dispatchable;
import io.github.handrail.HandlerContext;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.Status;
import java.math.BigDecimal;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Date;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import kotlin.Triple;
import kotlin.Unit;
import kotlin.collections.IndexedValue;
import org.joda.money.Money;
import org.joda.time.DateTime;
import org.joda.time.DateTimeZone;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.datatype.joda.JodaModule;

/** The types that people return are replayed as they were, or are refused before the commit. */
class StoredOutputTest {
  sealed interface Outcome {}

  record Paid(long id) implements Outcome {}

  record Refunded(long id) implements Outcome {}

  sealed interface Problem extends Outcome {}

  record Declined(String why, Outcome before) implements Problem {}

  record Unknown() implements Problem {}

  enum Waiting implements Outcome {
    BANK {
      @Override
      public String toString() {
        return "BANK";
      }
    }
  }

  record Hiding(@JsonIgnore String word) implements Outcome {}

  record Page<T>(List<T> items, Optional<T> first, Map<Long, T> byId) {}

  record Row(Timestamp at, Date legacy, Paid paid, StringValue note, ByteString blob) {}

  /** Written with a fresh prefix each time, as a cipher would. */
  record Salted(String text) {
    @JsonValue
    String write() {
      return UUID.randomUUID() + text;
    }

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    static Salted read(String written) {
      return new Salted(written.substring(36));
    }
  }

  static class Base {
    public int n;
  }

  static final class Derived extends Base {
    public int extra = 1;
  }

  private static final Timestamp MICROS = Timestamp.from(Instant.ofEpochSecond(1, 123_456_000));

  @AutoClose private final Keyed keyed = new Keyed(Registry.builder());

  static Stream<Gives<?>> exact() {
    List<Outcome> all =
        List.of(new Paid(1), new Refunded(1), new Declined("no", new Unknown()), Waiting.BANK);
    Map<String, Object> loose = new LinkedHashMap<>();
    loose.put("id", 7L);
    loose.put("none", null);
    loose.put("price", new BigDecimal("1.50"));
    loose.put("times", Arrays.asList(MICROS, LocalDate.of(2031, 1, 2), null, 0.5f, 0.5, 1, "1"));
    loose.put("inner", Map.of("ids", Set.of(new UUID(0, 1)), "day", new java.sql.Date(86_400_000)));
    Value yes = Value.newBuilder().setBoolValue(true).build();
    return Stream.of(
        new Gives<Outcome>(new Refunded(7)) {},
        new Gives<List<Outcome>>(all) {},
        new Gives<Page<Outcome>>(
            new Page<>(all, Optional.of(new Unknown()), Map.of(1L, new Paid(2)))) {},
        new Gives<Map<String, Object>>(loose) {},
        new Gives<List<Map<String, ?>>>(List.of(loose)) {},
        new Gives<Object>(7L) {},
        new Gives<Timestamp>(MICROS) {},
        new Gives<Row>(
            new Row(
                MICROS, MICROS, new Paid(1), StringValue.of("a"), ByteString.copyFromUtf8("b"))) {},
        new Gives<Struct>(Struct.newBuilder().putFields("b", yes).putFields("a", yes).build()) {},
        new Gives<Map<String, Salted>>(Map.of("a", new Salted("b"))) {},
        new Gives<List<Salted>>(List.of(new Salted("b"))) {},
        new Gives<Salted>(new Salted("b")) {},
        new Gives<Unit>(Unit.INSTANCE) {},
        // These two are data classes of Kotlin's own library.
        new Gives<Triple<String, Long, Outcome>>(new Triple<>("a", 2L, new Paid(3))) {},
        new Gives<IndexedValue<String>>(new IndexedValue<>(4, "d")) {});
  }

  @ParameterizedTest
  @MethodSource("exact")
  void replaysAnEqualValue(Gives<?> handler) {
    assertReplays(keyed, handler);
  }

  private static <T> void assertReplays(Keyed keyed, Gives<T> handler) {
    T first = fresh(keyed.call(keyed.registry.register(handler), "input", "k"));

    assertThat(replayed(keyed.call(handler, "input", "k"))).isEqualTo(first);
  }

  record Invoice(Money total, DateTime issued, org.joda.time.LocalDate due) {}

  @Test
  void replaysJodaValuesThroughTheApplicationsJodaModule() {
    var issued = new DateTime(5, DateTimeZone.forID("Europe/Paris"));
    var invoice = new Invoice(Money.parse("EUR 1.50"), issued, issued.toLocalDate());
    JsonMapper host = JsonMapper.builder().addModule(new JodaModule()).build();

    try (var joda = new Keyed(Registry.builder().jsonMapper(host))) {
      assertReplays(joda, new Gives<Invoice>(invoice) {});
    }
  }

  @Test
  void replaysLombokValuesCompiledWithoutParameterNames(@TempDir Path dir) throws Exception {
    Path source =
        Files.writeString(
            dir.resolve("Bill.java"),
            """
            public class Bill extends io.github.handrail.json.Gives<Bill.Sum> {
              @lombok.Value @lombok.Builder
              static class Line { String sku; }

              @lombok.Value
              static class Sum { long net; long gross; boolean isPaid; java.util.List<Line> lines; }

              public Bill() {
                super(new Sum(100, 119, true, java.util.List.of(Line.builder().sku("a").build())));
              }
            }
            """);
    String path = System.getProperty("java.class.path");
    String[] javac = {"-cp", path, "-processorpath", path, source.toString()};
    assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, javac)).isZero();

    try (var loader =
        new URLClassLoader(new URL[] {dir.toUri().toURL()}, getClass().getClassLoader())) {
      assertReplays(keyed, (Gives<?>) loader.loadClass("Bill").getConstructor().newInstance());
    }
  }

  @Test
  void replaysOtherObjectsInALooseMapAsTheirJson() {
    Map<String, Object> loose =
        Map.of(
            "paid",
            List.of(new Paid(7)),
            "status",
            Status.OK,
            "ids",
            Map.of(1L, new BigDecimal("1.50")));

    fresh(keyed.deploy(new Gives<Map<String, Object>>(loose) {}));
    Map<String, Object> replay = replayed(keyed.deploy(new Gives<Map<String, Object>>(null) {}));

    assertThat(JsonMapper.shared().writeValueAsString(replay))
        .isEqualTo(JsonMapper.shared().writeValueAsString(loose));
  }

  static Stream<Gives<?>> changed() {
    return Stream.of(
        new Gives<Outcome>(new Hiding("s3cret")) {},
        new Gives<Object>(new Paid(7)) {},
        new Gives<List<Object>>(List.of(new Paid(7))) {},
        new Gives<Base>(new Derived()) {});
  }

  @ParameterizedTest
  @MethodSource("changed")
  void storesNothingThatWouldComeBackAsSomethingElse(Gives<?> handler) {
    var failure = failed(keyed.deploy(handler), Status.UNHANDLED_EXCEPTION);

    assertThat(failure.message()).contains("sealed type").doesNotContain("s3cret");
    assertThat(keyed.db.count("handrail_idempotency")).isZero();
  }

  @Test
  void storesPlainJsonWhereThatIsEnoughAndTagsTheRest() {
    fresh(keyed.deploy(new Gives<Paid>(new Paid(7)) {}));
    assertThat(keyed.take("utf8tostring(output)")).isEqualTo("{\"id\":7}");

    fresh(keyed.deploy(new Gives<Outcome>(new Paid(7)) {}));
    assertThat(keyed.take("utf8tostring(output)"))
        .isEqualTo("{ \"tagged\":[[\"StoredOutputTest$Paid\",{\"id\":7}]]}");
  }

  record Pay(long id) implements Dispatchable<Outcome> {}

  record Say(String text) implements Dispatchable<String> {}

  record Count(int n) implements Dispatchable<Integer> {}

  @Test
  void replaysABatchOfPlainAndTaggedOutputs() {
    keyed.registry.register(new Charge());
    keyed.registry.register(new Speak());
    keyed.registry.register(new Tally());
    List<Dispatchable<?>> batch =
        List.of(new Say("\u00e9\""), new Count(1), new Pay(2), new Say(null), new Count(34));
    var user = RequestContext.builder().userId("u1").build();
    var call = CallOptions.defaults().withIdempotencyKey("k");

    List<?> first = fresh(keyed.registry.dispatchAll(batch, user, call));

    assertThat(first).isEqualTo(Arrays.asList("\u00e9\"", 1, new Paid(2), null, 34));
    assertThat(replayed(keyed.registry.dispatchAll(batch, user, call))).isEqualTo(first);
  }

  static final class Charge extends BaseHandler<Pay, Outcome> {
    @Override
    protected Result<Outcome> execute(Pay input, HandlerContext ctx) {
      return Result.ok(new Paid(input.id()));
    }
  }

  static final class Speak extends BaseHandler<Say, String> {
    @Override
    protected Result<String> execute(Say input, HandlerContext ctx) {
      return Result.ok(input.text());
    }
  }

  static final class Tally extends BaseHandler<Count, Integer> {
    @Override
    protected Result<Integer> execute(Count input, HandlerContext ctx) {
      return Result.ok(input.n());
    }
  }
}
