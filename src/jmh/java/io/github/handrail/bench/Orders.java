package io.github.handrail.bench;

import io.github.handrail.CallOptions;
import io.github.handrail.IdempotencyOptions;
import io.github.handrail.support.Sql;
import io.github.handrail.support.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import javax.sql.DataSource;

/** The write that is timed on PostgreSQL: one insert into a table of orders. */
record Orders(TestDatabase database) {
  interface Call {
    void make() throws Exception;
  }

  Orders {
    database.execute(
        "create table orders (id bigint generated always as identity primary key, item text)");
  }

  static String insert(Connection connection, String input) throws SQLException {
    Sql.update(connection, "insert into orders (item) values (?)", input);
    return input;
  }

  static WithHandrail keyedHandrail(DataSource pool) {
    var rig = new Rig(pool, Orders::insert);
    var options = IdempotencyOptions.defaults().withCreateTable(true);
    return new WithHandrail(rig, WithHandrail.builder(rig).idempotency(options));
  }

  static Call withFreshKeys(WithHandrail handrail) {
    return () -> handrail.call(Rig.INPUT, CallOptions.defaults().withIdempotencyKey(freshKey()));
  }

  static String freshKey() {
    return UUID.randomUUID().toString();
  }

  /** Each round must add one row a call to the orders, and to these tables, all emptied first. */
  Run.Entrant entrant(Call call, String... others) {
    List<String> tables = Stream.concat(Stream.of("orders"), Stream.of(others)).toList();
    return new Run.Entrant() {
      @Override
      public void prepare(int calls) {
        database.execute("truncate " + String.join(", ", tables));
      }

      @Override
      public void call(int index) throws Exception {
        call.make();
      }

      @Override
      public void verify(int calls) {
        tables.forEach(
            table -> Verify.equal("rows in " + table, (long) calls, database.count(table)));
      }
    };
  }
}
