package io.github.handrail.json;

import static io.github.handrail.keys.Outcomes.failed;
import static io.github.handrail.keys.Outcomes.fresh;
import static io.github.handrail.keys.Outcomes.replayed;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.google.protobuf.Message;
import com.google.protobuf.StringValue;
import io.github.handrail.Handler;
import io.github.handrail.HandlerOptions;
import io.github.handrail.Registry;
import io.github.handrail.Status;
import io.github.handrail.json.StoredOutputTest.Outcome;
import io.github.handrail.json.StoredOutputTest.Paid;
import java.io.InputStream;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import kotlin.collections.IndexedValue;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

/** What a release makes of an output that an earlier one stored. */
class ChangedOutputTest {
  record Sum(long cents, String note) {}

  record Aliased(@JsonAlias("cents") long amount) {}

  record Lists(long cents, List<String> tags, Optional<String> next) {
    Lists {
      tags = tags == null ? List.of() : List.copyOf(tags);
    }
  }

  @JsonInclude(Include.NON_DEFAULT)
  record Sparse(long cents, String note) {}

  record SparseMember(long cents, @JsonInclude(Include.NON_DEFAULT) boolean paid) {}

  @JsonInclude(Include.NON_DEFAULT)
  static final class SparseBean {
    public long cents;
    public BigDecimal fee = BigDecimal.ZERO;
    public String state = "new";
    public Optional<String> next;
    public JsonNode extra;
  }

  record Stamped(long cents, Instant at) {
    Stamped {
      at = at == null ? Instant.EPOCH : at;
    }
  }

  record Computing(long cents) {
    public String getNonce() {
      return UUID.randomUUID().toString();
    }

    public boolean isFree() {
      return cents == 0;
    }
  }

  record Flat(@JsonUnwrapped(prefix = "s_") Sum sum) {}

  static final class Bean {
    public long cents;
    public boolean paid;
  }

  @AutoClose private final Keyed keyed = new Keyed(Registry.builder());

  private void store(String json) {
    fresh(keyed.deploy(new Gives<String>("placeholder") {}));
    keyed.db.execute(
        "update handrail_idempotency set output = stringtoutf8('" + json.replace('\'', '"') + "')");
  }

  static Stream<Arguments> fitting() {
    return Stream.of(
        arguments("{'cents':5}", new Gives<Sum>(null) {}, new Sum(5, null)),
        arguments("{'cents':5,'note':'a','gone':1}", new Gives<Sum>(null) {}, new Sum(5, "a")),
        arguments("{'cents':5,'gone':null}", new Gives<Sum>(null) {}, new Sum(5, null)),
        arguments("{'cents':0}", new Gives<Aliased>(null) {}, new Aliased(0)),
        arguments("{'cents':5}", new Gives<Lists>(null) {}, new Lists(5, null, Optional.empty())),
        arguments("{'cents':0}", new Gives<Sparse>(null) {}, new Sparse(0, null)),
        arguments("{'cents':5,'nonce':'x'}", new Gives<Computing>(null) {}, new Computing(5)),
        arguments("{'s_cents':5}", new Gives<Flat>(null) {}, new Flat(new Sum(5, null))),
        arguments(
            "[{'cents':3},{'cents':1},{'cents':2}]",
            new Gives<Set<Sum>>(null) {},
            Set.of(new Sum(1, null), new Sum(2, null), new Sum(3, null))),
        arguments(
            "{'tagged':[7]}",
            new Gives<Map<String, Object>>(null) {},
            Map.of("tagged", List.of(7))),
        arguments(
            "{ 'tagged':[['StoredOutputTest$Paid',{'id':7,'gone':1}]]}",
            new Gives<Outcome>(null) {},
            new Paid(7)),
        arguments(
            "{ 'tagged':[{'a':['java.lang.Long',7]}]}",
            new Gives<Map<String, Object>>(null) {},
            Map.of("a", 7L)),
        arguments(
            "{ 'tagged':[{'StringValue':'CgFh'}]}",
            new Gives<StringValue>(null) {},
            StringValue.of("a")));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("fitting")
  void replaysWhatStillFits(String stored, Gives<?> release, Object expected) {
    store(stored);

    assertThat(replayed(keyed.deploy(release))).isEqualTo(expected);
  }

  static Stream<Arguments> unfitting() {
    return Stream.of(
        arguments("{'amount':5,'note':'a'}", new Gives<Sum>(null) {}),
        arguments("{'note':'a'}", new Gives<Sum>(null) {}),
        arguments("{'cents':null,'note':'a'}", new Gives<Sum>(null) {}),
        arguments("{'cents':5.5,'note':'a'}", new Gives<Sum>(null) {}),
        arguments("{'cents':5,'memo':'a'}", new Gives<Sum>(null) {}),
        arguments("{'note':'a'}", new Gives<Sparse>(null) {}),
        arguments("{'cents':5}", new Gives<SparseMember>(null) {}),
        arguments("{'cents':5}", new Gives<SparseBean>(null) {}),
        arguments("{ 'tagged':[[{'note':'a'}]]}", new Gives<Sparse[]>(null) {}),
        arguments("{'cents':5,'memo':'a'}", new Gives<Sparse>(null) {}),
        arguments("{'amount':5,'note':'a'}", new Gives<Sparse>(null) {}),
        arguments("{'cents':5,'labels':['a'],'next':null}", new Gives<Lists>(null) {}),
        arguments("{'cents':5}", new Gives<Bean>(null) {}),
        arguments("{'cents':5}", new Gives<Stamped>(null) {}),
        arguments("{'s_amount':5,'s_note':null}", new Gives<Flat>(null) {}),
        arguments("{'a':[{'cents':5},{}]}", new Gives<Map<String, List<Sum>>>(null) {}),
        arguments("[1,1]", new Gives<Set<Integer>>(null) {}),
        arguments("'2031-01-01T10:00:00'", new Gives<LocalDate>(null) {}),
        arguments("'text'", new Gives<Sum>(null) {}),
        arguments("{ 'tagged':[['StoredOutputTest$Paid',{'ref':7}]]}", new Gives<Outcome>(null) {}),
        arguments("{ 'tagged':[['Gone',{'id':7}]]}", new Gives<Outcome>(null) {}),
        arguments("{ 'tagged':[{'value':'a'}]}", new Gives<IndexedValue<String>>(null) {}),
        arguments("{ 'tagged':[['java.io.File','a']]}", new Gives<Object>(null) {}),
        arguments("{ 'tagged':[{'Int64Value':'CAc='}]}", new Gives<StringValue>(null) {}));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("unfitting")
  void neverMakesUpOrLosesAValue(String stored, Gives<?> release) {
    store(stored);

    failed(keyed.deploy(release), Status.CONFLICT, "IDEMPOTENCY_REPLAY_UNREADABLE");
  }

  static Stream<Arguments> atTheirDefaults() {
    var stateless = new SparseBean();
    stateless.state = null;
    return Stream.of(
        arguments(new Gives<>(new Sparse(0, null)) {}),
        arguments(new Gives<>(new SparseMember(0, false)) {}),
        arguments(new Gives<>(new SparseBean()) {}),
        arguments(new Gives<>(stateless) {}));
  }

  @ParameterizedTest
  @MethodSource("atTheirDefaults")
  void replaysAMemberThatJacksonWouldLeaveOutAtItsDefault(Gives<?> handler) {
    Handler<String, ?> registered = keyed.registry.register(handler);

    Object first = fresh(keyed.call(registered, "input", "k"));

    assertThat(replayed(keyed.call(registered, "input", "k")))
        .usingRecursiveComparison()
        .isEqualTo(first);
  }

  @Test
  void replaysADefaultThatFormat1LeftOut() {
    store("{'note':'a'}");
    keyed.db.execute("update handrail_idempotency set format = 1");

    assertThat(replayed(keyed.deploy(new Gives<Sparse>(null) {}))).isEqualTo(new Sparse(0, "a"));
    failed(keyed.deploy(new Gives<Sum>(null) {}), Status.CONFLICT, "IDEMPOTENCY_REPLAY_UNREADABLE");
  }

  private abstract static class NeedsKey<T> extends Gives<T> {
    NeedsKey() {
      super(null);
    }

    @Override
    protected HandlerOptions defaultOptions() {
      return HandlerOptions.mutation().withIdempotencyKeyRequired(true);
    }
  }

  static final class Unbuildable {
    public final int length;

    @SuppressWarnings("UnusedMethod") // It is there for Jackson to find.
    Unbuildable(String first, String second) {
      length = first.length() + second.length();
    }
  }

  static Stream<Arguments> unstorable() {
    return Stream.of(
        arguments(new NeedsKey<Runnable>() {}, "which class to build for java.lang.Runnable"),
        arguments(new NeedsKey<List<InputStream>>() {}, "which class to build for java.io"),
        arguments(new NeedsKey<Message>() {}, "which class to build for com.google"),
        arguments(new NeedsKey<Unbuildable>() {}, "no constructor"));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("unstorable")
  void reportsAtRegistrationATypeThatCanNeverBeStored(Gives<?> handler, String reason) {
    assertThatThrownBy(() -> keyed.registry.register(handler)).hasMessageContaining(reason);
  }

  static Stream<Gives<?>> storable() {
    return Stream.of(
        new NeedsKey<Void>() {},
        new NeedsKey<Object>() {},
        new NeedsKey<byte[]>() {},
        new NeedsKey<Sum>() {},
        new NeedsKey<List<Outcome>>() {},
        new NeedsKey<Map<String, Object>>() {},
        new NeedsKey<StringValue>() {},
        new NeedsKey<Optional<IndexedValue<String>>>() {});
  }

  @ParameterizedTest
  @MethodSource("storable")
  void registersATypeThatCanBeStored(Gives<?> handler) {
    assertThat(fresh(keyed.deploy(handler))).isNull();
  }
}
