package io.github.handrail.bench;

import static io.github.handrail.bench.Contender.HANDRAIL;

import io.github.handrail.support.Database;
import io.github.handrail.support.TestDatabase;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Keyed calls on PostgreSQL with a million keys stored, and while expired ones are purged. */
final class MillionKeys {
  static final String TABLE = "handrail_idempotency";

  private static final String EMPTY = "an empty table";
  private static final String NOW = "extract(epoch from now())::bigint";
  private static final String EXPIRED = TABLE + " where expires_at < " + NOW;
  private static final int ROUNDS = 9;

  private MillionKeys() {}

  static void measure(Run run) throws Exception {
    try (TestDatabase empty = Database.POSTGRESQL.open();
        TestDatabase full = Database.POSTGRESQL.open()) {
      List<Figure> quiet = new ArrayList<>();
      try (WithHandrail onEmpty = Orders.keyedHandrail(empty.pool());
          WithHandrail onFull = Orders.keyedHandrail(full.pool())) {
        store(full, run.size(1_000_000, 1_000), 3_600);
        Map<String, Run.Entrant> both =
            Map.of(
                HANDRAIL, new Orders(full).entrant(Orders.withFreshKeys(onFull)),
                EMPTY, new Orders(empty).entrant(Orders.withFreshKeys(onEmpty), TABLE));
        var times = run.race(both, 1, 1_000, 12, 15);
        String work = "A keyed write with a million keys stored";
        run.report().within(work, times.get(HANDRAIL), times.get(EMPTY), 1.3);
        for (int round = 0; round < run.size(ROUNDS, 1); round++) {
          quiet.add(latencies(run, onFull));
        }
      }
      List<Figure> purging = whilePurging(run, full);
      String work = "A keyed write during a purge, ";
      run.report().compare(work + "median", each(purging, 0.5), each(quiet, 0.5));
      run.report().compare(work + "p99", each(purging, 0.99), each(quiet, 0.99));
      // The limit is the default slow threshold, far below the time that the purge takes.
      run.report().atMost(work + "longest", longest(purging), longest(quiet), 100e6);
    }
  }

  /** Adds keys that expire over twenty hours, the first of them this many seconds from now. */
  private static void store(TestDatabase database, int keys, int firstExpiry) {
    database.execute(
        """
        insert into %s (key_hash, format, fingerprint, token, outcome, output, expires_at)
        select sha256(uuid_send(gen_random_uuid())), 1, sha256(int8send(n)),
          uuid_send(gen_random_uuid()), 'OK', '"order-1"', %s + %s + n * 72000 / %s
        from generate_series(1::bigint, %4$s) n
        """
            .formatted(TABLE, NOW, firstExpiry, keys),
        "vacuum analyze " + TABLE);
  }

  /** Returns the rounds that began and ended with expired keys still to be purged. */
  private static List<Figure> whilePurging(Run run, TestDatabase database) throws Exception {
    int expired = run.size(250_000, 30_000);
    store(database, expired, -86_400);
    List<Figure> rounds = new ArrayList<>();
    // A registry's first keyed call starts a purge.
    try (WithHandrail handrail = Orders.keyedHandrail(database.pool())) {
      while (rounds.size() < ROUNDS) {
        Figure round = latencies(run, handrail);
        if (database.longs("select 1 from " + EXPIRED + " limit 1").isEmpty()) {
          break;
        }
        rounds.add(round);
      }
      Verify.equal("some keys were purged", true, database.count(EXPIRED) < expired);
    }
    return rounds;
  }

  private static Figure latencies(Run run, WithHandrail handrail) throws Exception {
    Orders.Call call = Orders.withFreshKeys(handrail);
    List<Double> latencies = new ArrayList<>();
    for (int i = 0; i < run.size(1_000, 20); i++) {
      long start = System.nanoTime();
      call.make();
      latencies.add((double) (System.nanoTime() - start));
    }
    return Figure.nanos("no purge", latencies);
  }

  private static Figure each(List<Figure> rounds, double quantile) {
    return Figure.nanos("no purge", rounds.stream().map(r -> r.quantile(quantile)).toList());
  }

  private static Figure longest(List<Figure> rounds) {
    return Figure.single("no purge", Figure.NANOS, each(rounds, 1).quantile(1));
  }
}
