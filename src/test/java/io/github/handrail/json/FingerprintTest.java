package io.github.handrail.json;

import static io.github.handrail.keys.Outcomes.failed;
import static io.github.handrail.keys.Outcomes.fresh;
import static io.github.handrail.keys.Outcomes.replayed;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.github.handrail.BaseHandler;
import io.github.handrail.HandlerContext;
import io.github.handrail.Registry;
import io.github.handrail.Result;
import io.github.handrail.Status;
import io.github.handrail.json.Samples.Deposit;
import io.github.handrail.json.Samples.Withdrawal;
import java.io.ByteArrayInputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.AbstractList;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Currency;
import java.util.Date;
import java.util.GregorianCalendar;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TimeZone;
import java.util.TreeSet;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.provider.Arguments;
import org.springframework.core.io.ClassPathResource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Which inputs count as the same under a key. */
@SuppressWarnings("UnusedVariable") // The fields are read by reflection.
class FingerprintTest {
  record Masked(@JsonIgnore String pin) {}

  static class Base {
    private final transient Integer n;

    Base(Integer n) {
      this.n = n;
    }
  }

  static final class Shadowing extends Base {
    private final Integer n;

    Shadowing(Integer inherited, Integer own) {
      super(inherited);
      n = own;
    }
  }

  static final class Tagged extends ArrayList<String> {
    private final String tag;

    Tagged(String tag) {
      this.tag = tag;
    }
  }

  static final class Allow extends ArrayList<String> {}

  static final class Deny extends ArrayList<String> {}

  static final class Lines extends AbstractList<String> {
    private final String account;
    private final List<String> lines;
    private transient int cachedSize;

    Lines(String account, String... lines) {
      this.account = account;
      this.lines = List.of(lines);
    }

    @Override
    public String get(int index) {
      return lines.get(index);
    }

    @Override
    public int size() {
      cachedSize = lines.size();
      return cachedSize;
    }
  }

  private static final class Accept extends BaseHandler<Object, Void> {
    int runs;

    @Override
    protected Result<Void> execute(Object input, HandlerContext ctx) {
      runs++;
      return Result.ok();
    }
  }

  @AutoClose private final Keyed keyed = new Keyed(Registry.builder());
  private final Accept accept = keyed.registry.register(new Accept());

  /** The fingerprint as the table holds it. */
  private String stored(Object input) {
    keyed.db.execute("delete from handrail_idempotency");
    fresh(keyed.call(accept, input, "k"));
    return keyed
        .db
        .strings("select rawtohex(fingerprint) from handrail_idempotency")
        .get(0)
        .toLowerCase(Locale.ROOT);
  }

  /** Leaves a row in format 1 with this fingerprint under the key. */
  private void storeInFormat1(String fingerprint) {
    stored("any input");
    keyed.db.execute(
        "update handrail_idempotency set format = 1, fingerprint = X'" + fingerprint + "'");
  }

  private void assertHasInFormat1(Object input, String fingerprint) {
    storeInFormat1(fingerprint);
    replayed(keyed.call(accept, input, "k"));
    failed(keyed.call(accept, List.of(input, "more"), "k"), Status.UNPROCESSABLE);
  }

  @Test
  void knowsAThousandRandomInputsByTheirFormat1Fingerprints() throws Exception {
    var samples = new Samples(4, 2);
    var all = MessageDigest.getInstance("SHA-256");
    var pinned = new ClassPathResource("format-1-fingerprints.txt", FingerprintTest.class);

    for (String fingerprint : pinned.getContentAsString(UTF_8).lines().toList()) {
      assertHasInFormat1(samples.next(), fingerprint);
      all.update(fingerprint.getBytes(UTF_8));
    }

    assertThat(HexFormat.of().formatHex(all.digest()))
        .as("the fingerprints, which must never be edited")
        .isEqualTo("2a1fcc814821355e4a010d1907cbaa06b9abf966a9f9a0d517cb9c638fafd020");
  }

  @Test
  void givesRandomInputsOneFingerprintExactlyWhenTheyAreEqual() {
    var samples = new Samples(4, 1);
    var twins = new Samples(4, 2);
    Map<Object, String> byValue = new HashMap<>();

    for (int i = 0; i < 1_000; i++) {
      Object sample = samples.next();
      String fingerprint = stored(sample);
      replayed(keyed.call(accept, twins.next(), "k"));
      assertThat(byValue.computeIfAbsent(Samples.withoutEmptyFields(sample), any -> fingerprint))
          .as("%s", sample)
          .isEqualTo(fingerprint);
    }

    assertThat(byValue.values()).hasSizeGreaterThan(500).doesNotHaveDuplicates();
  }

  // The next two hashes were computed from docs/stored-format.md alone. Never edit them.
  @Test
  void followsTheDocumentedEncodingOfFormat1() {
    Object input =
        Arrays.asList(
            null,
            "a\u00e9\uD800",
            true,
            (byte) -1,
            (short) 2,
            'c',
            3,
            4L,
            0.5f,
            0.25,
            Status.OK,
            new BigDecimal("1.50"),
            Instant.EPOCH,
            Optional.of(1),
            new int[] {1, 2},
            new String[] {"s"},
            ByteBuffer.wrap(new byte[] {7}),
            Set.of("x", "y"),
            Map.of("k", 1),
            Map.entry("k", 1),
            tree("[null]"),
            new Deposit(1, null),
            new Tagged("t"),
            new Allow(),
            new Lines("a", "x"),
            new Shadowing(1, 2));

    assertHasInFormat1(input, "a9222ed90b0e21caa1d3bd6cdf74480628dd4fa57d5579d5ec1b31b09b286e2a");
  }

  @Test
  @SuppressWarnings("JavaUtilDate")
  void spellsValuesAsDocumentedForFormat1() throws UnknownHostException {
    Object input =
        List.of(
            BigInteger.TEN,
            new UUID(0, 1),
            ZoneId.of("Europe/Paris"),
            ZonedDateTime.parse("2031-07-01T10:00+02:00[Europe/Paris]"),
            Duration.ofMinutes(1),
            Timestamp.from(Instant.ofEpochSecond(0, 1)),
            new Date(1),
            GregorianCalendar.from(Instant.EPOCH.atZone(ZoneId.of("UTC"))),
            TimeZone.getTimeZone("UTC"),
            URI.create("a:b"),
            InetAddress.getByAddress(new byte[] {127, 0, 0, 1}),
            Locale.UK,
            Currency.getInstance("EUR"),
            UTF_8,
            Path.of("a"),
            Pattern.compile("a", Pattern.CASE_INSENSITIVE),
            String.class,
            OptionalLong.empty(),
            new byte[] {1},
            new boolean[] {true},
            new double[] {0.5},
            tree("{'a':1}"));

    assertHasInFormat1(input, "5b609685fc51d1c99d86f2b5787c93811b01d89a79bedff86dd09554321afea3");
  }

  @Test
  @SuppressWarnings("JavaUtilDate")
  void tellsApartInputsThatLookAlike() {
    List<Object> inputs =
        Arrays.asList(
            null,
            new Deposit(1, "a"),
            new Withdrawal(1, "a"),
            new Deposit(1, null),
            new Deposit(null, 1),
            new Masked("1"),
            new Masked("2"),
            new Base(1),
            new Shadowing(1, null),
            new Shadowing(null, 1),
            new Tagged("a"),
            new Tagged("b"),
            new Allow(),
            new Deny(),
            new Lines("a", "x"),
            new Lines("b", "x"),
            new Lines("a", "y"),
            List.of(),
            Set.of(),
            Map.of(),
            Collections.singletonList(null),
            Collections.singletonMap("a", null),
            List.of("a", "b"),
            List.of("b", "a"),
            List.of("ab"),
            List.of(List.of("a"), "b"),
            Map.of("a", "b"),
            Map.of("b", "a"),
            new byte[] {1},
            new byte[] {2},
            new boolean[] {true},
            new boolean[] {false},
            new char[] {1},
            new char[] {2},
            new short[] {1},
            new short[] {2},
            new long[] {1},
            new long[] {2},
            new float[] {1},
            new float[] {2},
            new double[] {1},
            new double[] {2},
            OptionalInt.of(1),
            OptionalInt.empty(),
            OptionalLong.of(1),
            new Date(1),
            new Date(2),
            Timestamp.from(Instant.ofEpochSecond(0, 1)),
            Timestamp.from(Instant.ofEpochSecond(0, 2)),
            OffsetDateTime.parse("2031-01-01T01:00+01:00"),
            OffsetDateTime.parse("2031-01-01T00:00Z"),
            ZoneId.of("Europe/Paris"),
            ZoneOffset.UTC,
            URI.create("a"),
            Locale.UK,
            Locale.US,
            Currency.getInstance("EUR"),
            Currency.getInstance("USD"),
            tree("{'a':1}"),
            tree("{'a':2}"),
            tree("{'a':'1'}"),
            tree("{'a':null}"),
            tree("{}"));

    assertThat(inputs.stream().map(this::stored)).doesNotHaveDuplicates();
  }

  @Test
  void ignoresMemberOrderAndTheClassOfACollection() {
    assertThat(stored(tree("{'a':1,'b':{'c':2,'d':3}}")))
        .isEqualTo(stored(tree("{'b':{'d':3,'c':2},'a':1}")));
    assertThat(stored(new ArrayDeque<>(List.of(1, 2)))).isEqualTo(stored(List.of(1, 2)));
    assertThat(stored(new TreeSet<>(Set.of(1, 2)).descendingSet())).isEqualTo(stored(Set.of(1, 2)));
  }

  @Test
  void leavesABufferForTheHandlerToRead() {
    ByteBuffer buffer = ByteBuffer.wrap(new byte[] {1, 2}).position(1);

    assertThat(stored(buffer)).isEqualTo(stored(ByteBuffer.wrap(new byte[] {2})));
    assertThat(buffer.remaining()).isEqualTo(1);
  }

  static Stream<Arguments> notData() {
    List<Object> cycle = new ArrayList<>();
    cycle.add(cycle);
    Object doubling = "leaf";
    for (int level = 0; level < 60; level++) {
      doubling = List.of(doubling, doubling);
    }
    return Stream.of(
        arguments(new Deposit(new ByteArrayInputStream(new byte[1]), null), "Deposit.amount"),
        arguments(new Deposit(Stream.of(1), null), "not plain data"),
        arguments(new Deposit((Runnable) () -> {}, null), "not plain data"),
        arguments(new Deposit(cycle, null), "cycle"),
        arguments(new Deposit(doubling, null), "5000000 values"));
  }

  @Test
  void refusesWhatItCannotFingerprintBeforeAnyWrite() {
    // Not a parameterized test, whose display name would print the endless inputs.
    notData()
        .map(Arguments::get)
        .forEach(
            inputAndReason -> {
              var failure =
                  failed(keyed.call(accept, inputAndReason[0], "k"), Status.UNHANDLED_EXCEPTION);

              assertThat(failure.message())
                  .contains("cannot be fingerprinted", (String) inputAndReason[1]);
            });

    assertThat(accept.runs).isZero();
    assertThat(keyed.db.count("handrail_idempotency")).isZero();
  }

  private static JsonNode tree(String json) {
    return JsonMapper.shared().readTree(json.replace('\'', '"'));
  }
}
