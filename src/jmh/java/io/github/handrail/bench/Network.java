package io.github.handrail.bench;

import static io.github.handrail.bench.Contender.HANDRAIL;

import io.github.handrail.support.Database;
import io.github.handrail.support.TestDatabase;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.jooq.SQLDialect;

/** Times a {@link Purchase} with the database a millisecond away. */
final class Network {
  private static final String SPRING = "Spring JDBC";
  private static final String JPA = "Spring Data JPA";
  private static final String JOOQ = "jOOQ";
  private static final String JDBC = "plain JDBC";
  private static final String FLOOR = "pipelined by hand";
  private static final int THREADS = 16;

  private interface Buyer {
    void buy(Purchase purchase) throws Exception;
  }

  private final Run run;
  private final TestDatabase database;
  private final String where;

  private Network(Run run, TestDatabase database, String where) {
    this.run = run;
    this.database = database;
    this.where = where;
  }

  static void measure(Run run) throws Exception {
    on(run, Database.POSTGRESQL, "PostgreSQL", SQLDialect.POSTGRES, "");
    if (!System.getenv().getOrDefault("HANDRAIL_MARIADB_URL", "").isBlank()) {
      on(run, Database.MARIADB, "MariaDB", SQLDialect.MARIADB, "&allowMultiQueries=true");
    }
  }

  private static void on(Run run, Database kind, String name, SQLDialect dialect, String options)
      throws Exception {
    try (TestDatabase database = kind.open();
        var link = new SlowLink(database.url())) {
      Purchase.createTables(database);
      DataSource pool =
          database.pool(
              config -> {
                config.setDataSource(TestDatabase.driver(link.url() + options));
                config.setMaximumPoolSize(THREADS);
                // Or else MariaDB's driver would spend two more trips on every transaction.
                config.setAutoCommit(false);
              });
      try (var ours = new PurchaseHandlers(pool);
          var entities = JpaPurchases.factory(pool)) {
        new Network(run, database, " on " + name)
            .compare(
                ours,
                SpringPurchases.on(pool),
                JpaPurchases.on(entities),
                new PurchasePeers(pool, dialect));
      }
    }
  }

  private void compare(
      PurchaseHandlers ours, SpringPurchases spring, JpaPurchases jpa, PurchasePeers peers)
      throws Exception {
    Map<String, Buyer> all = new LinkedHashMap<>();
    all.put(HANDRAIL, ours::queued);
    all.put("Handrail, no queue", ours::direct);
    all.put(SPRING, spring::buy);
    all.put(JPA, jpa::buy);
    all.put(JOOQ, peers::jooq);
    all.put(JDBC, peers::jdbc);
    all.put(FLOOR, peers::pipelined);
    Map<String, Buyer> keyed = Map.of(HANDRAIL, ours::keyed, SPRING, spring::keyed);
    Map<String, Buyer> composed = Map.of(HANDRAIL, ours::composed, SPRING, spring::composed);
    for (Map<String, Buyer> buyers : List.of(all, keyed, composed)) {
      race(buyers, 5, THREADS, Purchase.ITEMS, 1_500, 0); // Only to warm every contender up.
    }

    String work = "One read and five writes";
    Map<String, Figure> times = race(all, 5, 1, Purchase.ITEMS, 40, 7);
    report(work, times, Map.of(SPRING, 2.5, JPA, 2.5, JOOQ, 1.4, FLOOR, 0.9));
    chart(work, times);

    work = "The same on one row, 16 threads";
    times = race(all, 5, THREADS, 1, 240, 7);
    report(work, times, Map.of(SPRING, 4.0, JPA, 4.0, JOOQ, 4.0, JDBC, 4.0));
    chart(work, times);

    for (int writes : run.smoke() ? List.of(3) : List.of(3, 30, 3_000)) {
      int calls = writes > 30 ? 2 : 20;
      String size = "One read and " + writes + " writes";
      report(size, race(all, writes, 1, Purchase.ITEMS, calls, 5), Map.of());
      report(size + ", keyed and audited", race(keyed, writes, 1, 1, calls, 5), Map.of());
      int nested = writes > 30 ? 1 : calls; // There Spring takes four seconds a call.
      report(size + ", each nested", race(composed, writes, 1, 1, nested, 5), Map.of());
    }
  }

  private void chart(String work, Map<String, Figure> times) {
    if (database.kind() == Database.POSTGRESQL) {
      run.report().chart.panel(work + where + ", 1 ms away", times.values());
    }
  }

  private void report(String work, Map<String, Figure> times, Map<String, Double> targets) {
    Figure ours = times.get(HANDRAIL);
    times.forEach(
        (name, other) -> {
          if (targets.containsKey(name) && database.kind() == Database.POSTGRESQL) {
            run.report().faster(work + where, ours, other, targets.get(name));
          } else if (!name.equals(HANDRAIL)) {
            run.report().compare(work + where, ours, other);
          }
        });
  }

  private Map<String, Figure> race(
      Map<String, Buyer> buyers, int writes, int threads, int items, int calls, int rounds)
      throws Exception {
    Map<String, Run.Entrant> entrants = new LinkedHashMap<>();
    buyers.forEach((name, buyer) -> entrants.put(name, entrant(buyer, writes - 2, items)));
    return run.race(entrants, threads, calls, 2, rounds);
  }

  private Run.Entrant entrant(Buyer buyer, int lines, int items) {
    return new Run.Entrant() {
      @Override
      public void prepare(int calls) {
        database.execute(
            "truncate purchase", "truncate line", "truncate audit", "update item set sold = 0");
      }

      @Override
      public void call(int index) throws Exception {
        buyer.buy(new Purchase(index, index % items, lines));
      }

      @Override
      public void verify(int calls) {
        Verify.equal("purchases", (long) calls, database.count("purchase where total = 7"));
        Verify.equal("lines", (long) calls * lines, database.count("line"));
        Verify.equal("sold", List.of((long) calls), database.longs("select sum(sold) from item"));
      }
    };
  }
}
