package io.github.handrail.json;

import static io.github.handrail.keys.Outcomes.failed;
import static io.github.handrail.keys.Outcomes.fresh;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.protobuf.BytesValue;
import com.google.protobuf.StringValue;
import com.google.protobuf.Struct;
import com.google.protobuf.Value;
import io.github.handrail.Handler;
import io.github.handrail.Registry;
import io.github.handrail.Result;
import io.github.handrail.Status;
import io.github.handrail.json.Samples.Deposit;
import io.github.handrail.json.Samples.Withdrawal;
import io.github.handrail.support.TestHandler;
import jakarta.servlet.http.Part;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import kotlin.collections.CollectionsKt;
import org.joda.money.Money;
import org.joda.time.DateTime;
import org.joda.time.DateTimeZone;
import org.joda.time.LocalDate;
import org.joda.time.chrono.JulianChronology;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.web.multipart.MultipartFile;

/** Which typed inputs count as the same in format 2. */
@SuppressWarnings("UnusedVariable") // The fields are read by reflection.
class InputFingerprintTest {
  static final class Command {
    private final int n;
    private final transient UUID attempt = UUID.randomUUID();

    Command(int n) {
      this.n = n;
    }
  }

  /** Keeps its state in a transient field, as many libraries' containers do. */
  static final class SelfWriting implements Serializable {
    private final transient int n;

    SelfWriting(int n) {
      this.n = n;
    }

    private void writeObject(ObjectOutputStream out) throws IOException {
      out.writeInt(n);
    }
  }

  private static final DateTimeZone PARIS = DateTimeZone.forID("Europe/Paris");

  @AutoClose private final Keyed keyed = new Keyed(Registry.builder());
  private final Handler<Object, Void> accept =
      TestHandler.<Object, Void>of("Accept", (input, ctx) -> Result.ok()).register(keyed.registry);

  private String stored(Object input) {
    fresh(keyed.call(accept, input, "k"));
    return keyed.take("lower(rawtohex(fingerprint))");
  }

  // The hash was computed from docs/stored-format.md alone, which names no package. Never edit it.
  @Test
  void followsTheDocumentedEncoding() {
    Object input =
        Arrays.asList(
            null,
            "",
            new Deposit(1, List.of()),
            new Command(2),
            new SelfWriting(3),
            Status.OK,
            new BigDecimal("1.50"),
            Optional.empty(),
            new Deposit[] {null},
            Map.of("k", Set.of()),
            StringValue.of("a"),
            ByteString.copyFromUtf8("b"),
            new DateTime(0, PARIS),
            Money.parse("EUR 1.50"));

    assertThat(stored(input))
        .isEqualTo("608cfa3f388cb9345d0bd82a40c836c0d14fcd869094831e62227d827ff79f48");
  }

  @Test
  void takesAnEmptyFieldForANullOne() {
    assertThat(
            Stream.of(
                    "",
                    Optional.empty(),
                    List.of(),
                    Set.of(),
                    Map.of(),
                    new int[0],
                    CollectionsKt.emptyList())
                .map(empty -> stored(new Deposit(1, empty))))
        .containsOnly(stored(new Deposit(1, null)));
  }

  @Test
  void countsAMessageByItsContent() throws IOException {
    Value yes = Value.newBuilder().setBoolValue(true).build();
    Struct one = Struct.newBuilder().putFields("a", yes).putFields("b", yes).build();
    Struct other = Struct.newBuilder().putFields("b", yes).putFields("a", yes).build();
    String before = stored(one);

    assertThat(stored(Struct.parseFrom(one.toByteArray()))).isEqualTo(before);
    assertThat(one.hashCode()).isEqualTo(other.hashCode());
    assertThat(stored(one)).isEqualTo(stored(other)).isEqualTo(before);
    assertThat(stored(one.toBuilder())).isEqualTo(stored(other.toBuilder()));
  }

  @Test
  void countsAJodaValueByItsContent() {
    var day = new LocalDate(2031, 1, 2);
    var moment = new DateTime(0, PARIS);
    String before = stored(List.of(day, moment, PARIS));

    // Both fill caches.
    assertThat(day.hashCode()).isEqualTo(new LocalDate(2031, 1, 2).hashCode());
    assertThat(moment.plusYears(300).getYear()).isEqualTo(2270);

    assertThat(stored(List.of(day, moment, PARIS))).isEqualTo(before);
  }

  @Test
  void tellsApartInputsThatDifferInAValue() {
    List<Object> inputs =
        List.of(
            new Deposit(1, null),
            new Withdrawal(1, null),
            new Deposit(null, 1),
            new Deposit(1, 0),
            new Deposit(1, false),
            new Deposit(1, " "),
            new Deposit(1, Optional.of("")),
            new Deposit(1, List.of("")),
            new Deposit(1, Collections.singletonList(null)),
            new Deposit(1, Collections.singletonMap("a", null)),
            new Deposit(1, new Deposit(null, null)),
            new Deposit(1, new FingerprintTest.Tagged("a")),
            new Deposit(1, new FingerprintTest.Tagged("b")),
            new Command(1),
            new Command(2),
            new SelfWriting(1),
            new SelfWriting(2),
            StringValue.of("a"),
            StringValue.of("b"),
            BytesValue.of(ByteString.copyFromUtf8("a")),
            new DateTime(0, PARIS),
            new DateTime(1, PARIS),
            new DateTime(0, DateTimeZone.forID("Europe/Berlin")),
            new LocalDate(2031, 1, 2),
            new LocalDate(2031, 1, 2, JulianChronology.getInstanceUTC()),
            java.time.LocalDate.of(2031, 1, 2),
            Money.parse("EUR 1.50"),
            Money.parse("EUR 1.51"),
            Money.parse("USD 1.50"));

    assertThat(inputs.stream().map(this::stored)).doesNotHaveDuplicates();
  }

  @Test
  void refusesContentThatItCannotSee() {
    for (Object content :
        List.of(
            new File("a"),
            Path.of("a"),
            InputStream.nullInputStream(),
            upload(MultipartFile.class),
            upload(Part.class))) {
      var failure =
          failed(
              keyed.call(accept, new Deposit(List.of(content), null), "k"),
              Status.UNHANDLED_EXCEPTION);

      assertThat(failure.message())
          .contains("Deposit.amount", "Override the handler's fingerprint")
          .contains(content instanceof InputStream ? "not plain data" : "cannot be seen");
    }
    assertThat(keyed.db.count("handrail_idempotency")).isZero();
  }

  private static Object upload(Class<?> type) {
    return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (p, m, a) -> null);
  }
}
