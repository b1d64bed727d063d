package io.github.handrail.keys;

import static io.github.handrail.keys.Outcomes.failed;
import static io.github.handrail.keys.Outcomes.fresh;
import static io.github.handrail.keys.Outcomes.replayed;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.IdempotencyOptions;
import io.github.handrail.Interceptor;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.Status;
import io.github.handrail.keys.PlaceOrder.Ticket;
import io.github.handrail.support.Database;
import io.github.handrail.support.Faults;
import io.github.handrail.support.Signal;
import io.github.handrail.support.Sql;
import io.github.handrail.support.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;

/** The table: where it comes from, what its rows hold and when they go. */
abstract class StorageContract extends Shop {
  // Format 1. Every later release must read a row with these values, so never edit them.
  private static final RequestContext CALLER =
      user("alice").org("acme", "shop", "clerk").impersonation("support", "sam", null).build();
  private static final String KEY_HASH =
      "ca4572ab168936f795fe1bf9bff6bbb5ea8c48018410822abb67cdc66f422689";
  private static final String FINGERPRINT =
      "aa106a31ac8f3a0e6b5ac6bf4e3f98b9bf6f35474e297b8c550e4a5c1d82d91e";
  private static final String OUTPUT =
      "{\"order\":1,\"serial\":\"00000000-0000-0000-0000-000000000007\"}";
  private static final Ticket TICKET = new Ticket(1, new UUID(0, 7));
  private static final long FAR_FUTURE = 1L << 40;

  StorageContract(TestDatabase.Source source) {
    super(source);
  }

  @Test
  void readsFormat1() throws SQLException {
    PlaceOrder handler = placeOrder();
    insert(1, FAR_FUTURE, List.of(hex(KEY_HASH)));

    Result<Ticket> result = handler.handle(ORDER, CALLER, KEY);

    assertThat(replayed(result)).isEqualTo(TICKET);
    assertThat(result.status()).isEqualTo(Status.CREATED);
  }

  @Test
  void readsTheOtherOutcomesOfFormat1() throws SQLException {
    PlaceOrder handler = placeOrder();
    PlaceOrder impatient = placeOrder(registry(builder -> builder.idempotency(IMPATIENT)));
    insert(1, FAR_FUTURE, List.of(hex(KEY_HASH)));
    Function<String, Result<Ticket>> with =
        outcome -> {
          db.execute("update handrail_idempotency set output = null, outcome = '" + outcome + "'");
          return (outcome.equals("RUNNING") ? impatient : handler).handle(ORDER, CALLER, KEY);
        };

    assertThat(replayed(with.apply("OK"))).isNull();
    failed(with.apply("RUNNING"), Status.CONFLICT, "IDEMPOTENCY_IN_FLIGHT");
    long sixMinutesOld = Instant.now().plus(Duration.ofDays(1)).getEpochSecond() - 360;
    db.execute("update handrail_idempotency set expires_at = " + sixMinutesOld);
    failed(with.apply("RUNNING"), Status.OUTCOME_UNKNOWN, "IDEMPOTENCY_ABANDONED");
    failed(with.apply("ABANDONED"), Status.OUTCOME_UNKNOWN, "IDEMPOTENCY_ABANDONED");
    assertThat(handler.runs).hasValue(0);
  }

  @Test
  void readsABatchInFormat1() throws SQLException {
    Registry registry = registry();
    placeOrder(registry);
    insert(
        1,
        FAR_FUTURE,
        List.of(hex("f40febce3414f992382d4a7dae4d0cd5cad541e4f27466ccb54bcbaebc0e2e0f")),
        "8f170953758792dc0d1ad2785695692d4e2a0a041f2888a8538ee66ceb1fb0a9",
        "OK",
        "[" + OUTPUT + ",null]");

    assertThat(replayed(registry.dispatchAll(List.of(ORDER, ORDER), ALICE, KEY)))
        .containsExactly(TICKET, null);
    failed(registry.dispatchAll(List.of(ORDER), ALICE, KEY), Status.UNPROCESSABLE);
  }

  @Test
  void neitherRunsNorGuessesForARowOfALaterFormat() throws SQLException {
    PlaceOrder handler = placeOrder();
    insert(3, FAR_FUTURE, List.of(hex(KEY_HASH)));

    assertThat(failed(handler.handle(ORDER, CALLER, KEY), Status.UNHANDLED_EXCEPTION).message())
        .contains("Upgrade");
    assertThat(handler.runs).hasValue(0);
  }

  @Test
  void neverCreatesTheTableInACallButWorksWithTheShippedDdl() {
    PlaceOrder handler =
        placeOrder(registry(builder -> builder.idempotency(IdempotencyOptions.defaults())));
    String folder = db.kind().name().toLowerCase(Locale.ROOT);
    var ddl =
        new ClassPathResource(
            "io/github/handrail/schema/" + folder + "/R__handrail_idempotency.sql");

    assertThat(failed(send(handler), Status.UNHANDLED_EXCEPTION).message())
        .contains("handrail_idempotency", "withCreateTable");
    assertThat(handler.runs).hasValue(0);

    new ResourceDatabasePopulator(ddl).execute(db.pool());
    assertThat(fresh(send(handler))).isEqualTo(replayed(send(handler)));
  }

  @Test
  void keepsAKeyForADayOrForTheGivenRetention() {
    Duration week = Duration.ofDays(7);
    Instant before = Instant.now();

    fresh(send(placeOrder()));
    fresh(
        placeOrder(registry(builder -> builder.idempotency(PATIENT.withRetention(week))))
            .handle(ORDER, ALICE, key("other")));

    Instant after = Instant.now();
    List<Long> expiries = db.longs("select expires_at from handrail_idempotency order by 1");
    assertThat(expiries.get(0) - Duration.ofDays(1).toSeconds())
        .isBetween(before.getEpochSecond(), after.getEpochSecond());
    assertThat(expiries.get(1) - week.toSeconds())
        .isBetween(before.getEpochSecond(), after.getEpochSecond());
  }

  @Test
  void purgesExpiredKeysInBatchesAndKeepsTheRest() throws SQLException {
    var faults = new Faults();
    PlaceOrder handler =
        placeOrder(registry(builder -> builder.dataSource(faults.wrap(db.pool()))));
    insert(1, FAR_FUTURE, List.of(hex(KEY_HASH)));
    insert(1, 1, hashes(450));
    var purged = new Signal();
    faults.after(
        step ->
            Faults.commit().test(step)
                && db.count("handrail_idempotency where expires_at = 1") == 0,
        purged::fire);

    replayed(handler.handle(ORDER, CALLER, KEY));
    purged.await();

    assertThat(faults.steps()).filteredOn(Faults.method("Statement.executeBatch")).hasSize(3);
    replayed(handler.handle(ORDER, CALLER, KEY));
  }

  @Test
  void answersCallsWhileAPurgeIsStuck() throws SQLException {
    var faults = new Faults();
    PlaceOrder handler =
        placeOrder(registry(builder -> builder.dataSource(faults.wrap(db.pool()))));
    insert(1, 1, hashes(100));
    var stuck = new Signal();
    var proceed = new Signal();
    var resumed = new Signal();
    // SQLite has one writer at a time, so there the purge can only be stuck before it writes.
    faults.after(
        Faults.sql(db.kind() == Database.SQLITE ? "select key_hash" : "delete"),
        () -> {
          stuck.fire();
          try {
            proceed.await();
          } finally {
            resumed.fire();
          }
        });

    fresh(send(handler));
    stuck.await();
    for (int i = 0; i < 20; i++) {
      fresh(handler.handle(ORDER, ALICE, key("during-" + i)));
    }

    assertThat(resumed.hasFired()).as("the calls waited for the purge").isFalse();
    proceed.fire();
  }

  @Test
  void commitsNothingIfItsRowIsGoneWhenTheOutputIsStored() {
    Interceptor tidy =
        call -> {
          Sql.update(call.context().connection(), "delete from handrail_idempotency");
          return call.proceed();
        };

    Result<Ticket> result = send(placeOrder(registry(builder -> builder.interceptor(tidy))));

    assertThat(failed(result, Status.UNHANDLED_EXCEPTION).retryable()).isFalse();
    assertNothingKept();
  }

  @Test
  void storesNothingFromWhichAnInputCouldBeGuessedWithoutTheKey() {
    PlaceOrder handler = placeOrder();

    fresh(handler.handle(ORDER, ALICE, key("a")));
    fresh(handler.handle(ORDER, ALICE, key("b")));

    assertThat(db.longs("select count(distinct fingerprint) from handrail_idempotency"))
        .containsExactly(2L);
  }

  @Test
  void sparesAKeyThatWasUsedAnewAfterThePurgeFoundIt() throws SQLException {
    var faults = new Faults();
    PlaceOrder handler =
        placeOrder(registry(builder -> builder.dataSource(faults.wrap(db.pool()))));
    insert(1, 1, hashes(1));
    var purged = new Signal();
    faults.before(
        Faults.method("Connection.prepareStatement")
            .and(step -> step.argument().startsWith("delete"))
            .or(Faults.sql("begin"))
            .and(step -> Thread.currentThread().getName().contains("purge")),
        () -> {
          db.execute("update handrail_idempotency set expires_at = " + FAR_FUTURE);
          faults.after(Faults.commit(), purged::fire);
        });

    fresh(send(handler));
    purged.await();

    assertThat(db.count("handrail_idempotency")).isEqualTo(2);
  }

  private void insert(int format, long expiresAt, List<byte[]> hashes) throws SQLException {
    insert(format, expiresAt, hashes, FINGERPRINT, "CREATED", OUTPUT);
  }

  private void insert(
      int format,
      long expiresAt,
      List<byte[]> hashes,
      String fingerprint,
      String outcome,
      String output)
      throws SQLException {
    try (Connection connection = db.pool(1, false).getConnection()) {
      for (byte[] hash : hashes) {
        Sql.update(
            connection,
            "insert into handrail_idempotency (key_hash, format, fingerprint, token, outcome, output, expires_at) values (?, ?, ?, ?, ?, ?, ?)",
            hash,
            format,
            hex(fingerprint),
            new byte[16],
            outcome,
            output.getBytes(UTF_8),
            expiresAt);
      }
      connection.commit();
    }
  }

  private static List<byte[]> hashes(int count) {
    var random = new Random(count);
    return Stream.generate(
            () -> {
              byte[] hash = new byte[32];
              random.nextBytes(hash);
              return hash;
            })
        .limit(count)
        .toList();
  }

  private static byte[] hex(String digits) {
    return HexFormat.of().parseHex(digits);
  }
}
