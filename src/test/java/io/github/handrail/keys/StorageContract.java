package io.github.handrail.keys;

import static io.github.handrail.keys.Outcomes.failed;
import static io.github.handrail.keys.Outcomes.fresh;
import static io.github.handrail.keys.Outcomes.replayed;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.IdempotencyOptions;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.Status;
import io.github.handrail.keys.PlaceOrder.Ticket;
import io.github.handrail.support.Database;
import io.github.handrail.support.Faults;
import io.github.handrail.support.Signal;
import io.github.handrail.support.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.UUID;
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
      "30b1ce45170afcfffc986749ca0a7daebaad05f67f17b256596bc29d8d5278c8";
  private static final String OUTPUT =
      "{\"order\":1,\"serial\":\"00000000-0000-0000-0000-000000000007\"}";
  private static final Ticket TICKET = new Ticket(1, new UUID(0, 7));
  private static final long FAR_FUTURE = 1L << 40;

  StorageContract(Database database) {
    super(database);
  }

  @Test
  void writesFormat1() {
    PlaceOrder handler = placeOrder();
    handler.next(success -> Result.created(TICKET));

    fresh(handler.handle(ORDER, CALLER, KEY));

    assertThat(
            db.strings(
                "select outcome from handrail_idempotency where key_hash = ? and format = 1 and fingerprint = ? and output = ?",
                hex(KEY_HASH),
                hex(FINGERPRINT),
                OUTPUT.getBytes(UTF_8)))
        .containsExactly("CREATED");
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
  void neitherRunsNorGuessesForARowOfALaterFormat() throws SQLException {
    PlaceOrder handler = placeOrder();
    insert(2, FAR_FUTURE, List.of(hex(KEY_HASH)));

    assertThat(failed(handler.handle(ORDER, CALLER, KEY), Status.UNHANDLED_EXCEPTION).message())
        .contains("Upgrade");
    assertThat(handler.runs).hasValue(0);
  }

  @Test
  void neverCreatesTheTableInACallButWorksWithTheShippedDdl() {
    PlaceOrder handler =
        placeOrder(registry(builder -> builder.idempotency(IdempotencyOptions.defaults())));
    String folder = database.name().toLowerCase(Locale.ROOT);
    var ddl =
        new ClassPathResource(
            "io/github/handrail/schema/" + folder + "/R__handrail_idempotency.sql");

    failed(send(handler), Status.UNHANDLED_EXCEPTION);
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
        Faults.sql(database == Database.SQLITE ? "select key_hash" : "delete"),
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

  private void insert(int format, long expiresAt, List<byte[]> hashes) throws SQLException {
    try (Connection connection = db.pool(1, false).getConnection()) {
      for (byte[] hash : hashes) {
        Sql.update(
            connection,
            "insert into handrail_idempotency (key_hash, format, fingerprint, token, outcome, output, expires_at) values (?, ?, ?, ?, 'CREATED', ?, ?)",
            hash,
            format,
            hex(FINGERPRINT),
            new byte[16],
            OUTPUT.getBytes(UTF_8),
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
