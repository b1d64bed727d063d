package io.github.handrail.bench;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.springframework.jdbc.core.JdbcTemplate;

/** Real statements through the guard, on the quickest real database: H2 in memory. */
public class H2Benchmark extends Timed {
  private static final long ROWS = 10_000;

  @Param({Contender.HANDRAIL, Contender.HAND_WRITTEN})
  public String subject;

  private HikariDataSource pool;
  private Rig rig;
  private Contender contender;
  private boolean reading;
  private long calls;
  private long checksum;

  @Setup
  public void start(BenchmarkParams params) {
    reading = params.getBenchmark().endsWith(".read");
    pool = inMemory();
    new JdbcTemplate(pool)
        .batchUpdate(
            "create table stock (id int primary key, sold bigint, name varchar)",
            "insert into stock select x, 0, 'item' from system_range(1, " + ROWS + ")");
    rig = new Rig(pool, reading ? this::readAll : H2Benchmark::sellOne);
    contender = Contender.create(subject, rig);
  }

  /** Returns a pool on an empty database, which lives until the pool is closed. */
  static HikariDataSource inMemory() {
    var pool = new HikariDataSource();
    pool.setJdbcUrl("jdbc:h2:mem:bench");
    return pool;
  }

  @Benchmark
  public String update() throws Exception {
    calls++;
    return contender.call(Rig.INPUT);
  }

  @Benchmark
  public String read() throws Exception {
    return update();
  }

  private static String sellOne(Connection connection, String input) throws SQLException {
    try (var update =
        connection.prepareStatement("update stock set sold = sold + 1 where id = ?")) {
      update.setInt(1, 1);
      update.executeUpdate();
      return input;
    }
  }

  private String readAll(Connection connection, String input) throws SQLException {
    long sum = 0;
    try (var select = connection.prepareStatement("select id, sold, name from stock");
        var rows = select.executeQuery()) {
      while (rows.next()) {
        sum += rows.getInt(1) + rows.getLong(2) + rows.getString(3).length();
      }
    }
    checksum += sum;
    return input;
  }

  @TearDown(Level.Iteration)
  public void check() {
    if (reading) {
      long each = number("select sum(id + sold + length(name)) from stock");
      Verify.equal("checksum of the rows read", calls * each, checksum);
    } else {
      Verify.equal("committed updates", calls, number("select sum(sold) from stock"));
    }
    Verify.metered(rig, calls);
  }

  private long number(String query) {
    return new JdbcTemplate(pool).queryForObject(query, Long.class);
  }

  @TearDown
  public void stop() {
    contender.close();
    pool.close();
  }
}
