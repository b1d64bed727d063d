package io.github.handrail.bench;

import static java.util.stream.Collectors.joining;

import io.github.handrail.support.Sql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import javax.sql.DataSource;
import org.jooq.DSLContext;
import org.jooq.SQLDialect;
import org.jooq.impl.DSL;

/** A {@link Purchase} with jOOQ and with plain JDBC, each with its own kind of batching. */
final class PurchasePeers {
  private final DataSource pool;
  private final DSLContext jooq;

  PurchasePeers(DataSource pool, SQLDialect dialect) {
    this.pool = pool;
    jooq = DSL.using(pool, dialect);
  }

  void jooq(Purchase purchase) {
    jooq.transaction(
        transaction -> {
          DSLContext sql = transaction.dsl();
          int price = sql.fetchSingle(Purchase.READ, purchase.item()).get(0, Integer.class);
          sql.batch(
                  purchase.writes(price).stream()
                      .map(write -> sql.query(write.sql(), write.values().toArray()))
                      .toList())
              .execute();
        });
  }

  void jdbc(Purchase purchase) throws SQLException {
    try (var transaction = new JdbcTransaction(pool)) {
      batch(transaction.connection, purchase, price(transaction.connection, purchase));
      transaction.commit();
    }
  }

  static void batch(Connection connection, Purchase purchase, int price) throws SQLException {
    Sql.update(connection, Purchase.INSERT, purchase.id(), price);
    try (PreparedStatement lines = connection.prepareStatement(Purchase.INSERT_LINE)) {
      for (int line : purchase.lineIds()) {
        lines.setInt(1, line);
        lines.setInt(2, purchase.id());
        lines.addBatch();
      }
      lines.executeBatch();
    }
    Sql.update(connection, Purchase.TAKE, purchase.item());
  }

  /** The floor: all the writes and the commit as one statement. */
  void pipelined(Purchase purchase) throws SQLException {
    try (var transaction = new JdbcTransaction(pool)) {
      List<Purchase.Write> writes = purchase.writes(price(transaction.connection, purchase));
      String sql = writes.stream().map(Purchase.Write::sql).collect(joining("; ", "", "; commit"));
      Object[] values = writes.stream().flatMap(write -> write.values().stream()).toArray();
      Sql.update(transaction.connection, sql, values);
      transaction.commit(); // The driver knows that nothing is open, and sends nothing.
    }
  }

  private static int price(Connection connection, Purchase purchase) throws SQLException {
    return Sql.longs(connection, Purchase.READ, purchase.item()).get(0).intValue();
  }
}
