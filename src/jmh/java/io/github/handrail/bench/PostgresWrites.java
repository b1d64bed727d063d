package io.github.handrail.bench;

import static io.github.handrail.bench.Contender.HANDRAIL;
import static io.github.handrail.bench.Contender.LEAN_SPRING;

import io.github.handrail.support.Database;
import io.github.handrail.support.Relay;
import io.github.handrail.support.TestDatabase;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;

/** One insert on PostgreSQL, without a key and with one. */
final class PostgresWrites {
  static final int CONNECTIONS = 32;

  private static final List<Integer> THREADS = List.of(1, 8, 32);
  private static final String RAW = "raw JDBC";
  private static final String USUAL = "five-trip scheme";

  private PostgresWrites() {}

  static void insert(Run run) throws Exception {
    try (TestDatabase database = Database.POSTGRESQL.open()) {
      var orders = new Orders(database);
      DataSource pool = database.pool(CONNECTIONS, true);
      try (var handrail = new WithHandrail(new Rig(pool, Orders::insert))) {
        Run.Entrant ours = orders.entrant(() -> handrail.call(Rig.INPUT));
        Run.Entrant raw = orders.entrant(() -> insertRaw(pool));
        againstOne(run, "One insert on PostgreSQL", ours, RAW, raw, 0.97);
      }
      underSpring(run, orders, new Rig(pool, Orders::insert));
    }
  }

  private static void underSpring(Run run, Orders orders, Rig rig) throws Exception {
    try (var handrail = new WithHandrail(rig, WidthBenchmark.underSpring(rig));
        var spring = new WithLeanSpring(rig)) {
      Map<String, Run.Entrant> both =
          Map.of(
              HANDRAIL, orders.entrant(() -> handrail.call(Rig.INPUT)),
              LEAN_SPRING, orders.entrant(() -> spring.call(Rig.INPUT)));
      var times = run.race(both, 1, 1_500, 10, 11);
      String work = "One insert on PostgreSQL in a Spring transaction";
      run.report().compare(work, times.get(HANDRAIL), times.get(LEAN_SPRING));
    }
  }

  private static void insertRaw(DataSource pool) throws SQLException {
    try (var transaction = new JdbcTransaction(pool)) {
      Orders.insert(transaction.connection, Rig.INPUT);
      transaction.commit();
    }
  }

  static void keyed(Run run) throws Exception {
    try (TestDatabase database = Database.POSTGRESQL.open()) {
      var orders = new Orders(database);
      database.execute(FiveTrips.DDL);
      countTrips(run, database);
      DataSource pool = database.pool(CONNECTIONS, true);
      try (WithHandrail handrail = Orders.keyedHandrail(pool);
          var fiveTrips = new FiveTrips(pool)) {
        Run.Entrant ours = orders.entrant(Orders.withFreshKeys(handrail), MillionKeys.TABLE);
        Run.Entrant usual = orders.entrant(fiveTrips::callWithFreshKey, FiveTrips.TABLE);
        againstOne(run, "A keyed write on PostgreSQL", ours, USUAL, usual, 1.3);
      }
    }
  }

  private static void againstOne(
      Run run, String work, Run.Entrant ours, String name, Run.Entrant other, double factor)
      throws Exception {
    for (int threads : THREADS) {
      int warmUps = threads == 1 ? 15 : 2;
      var times = run.race(Map.of(HANDRAIL, ours, name, other), threads, 1_500, warmUps, 21);
      run.report().faster(withThreads(work, threads), times.get(HANDRAIL), times.get(name), factor);
    }
  }

  static String withThreads(String work, int threads) {
    return work + ", " + threads + (threads == 1 ? " thread" : " threads");
  }

  private static void countTrips(Run run, TestDatabase database) throws Exception {
    Relay relay = database.relay();
    DataSource pool = database.pool(config -> config.setDataSource(relay.dataSource()));
    try (WithHandrail handrail = Orders.keyedHandrail(pool);
        var fiveTrips = new FiveTrips(pool)) {
      Figure usual = trips(USUAL, relay, fiveTrips::callWithFreshKey);
      Figure ours = trips(HANDRAIL, relay, Orders.withFreshKeys(handrail));
      run.report().atMost("Round trips of a keyed write", ours, usual, 3);
    }
  }

  // The median leaves out the few calls that share the relay with a purge or a new connection.
  private static Figure trips(String name, Relay relay, Orders.Call call) throws Exception {
    List<Double> trips = new ArrayList<>();
    for (int i = 0; i < 200; i++) {
      long before = relay.roundTrips();
      call.make();
      trips.add((double) (relay.roundTrips() - before));
    }
    return new Figure(name, "trips", trips);
  }
}
