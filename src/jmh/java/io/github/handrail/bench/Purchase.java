package io.github.handrail.bench;

import io.github.handrail.support.TestDatabase;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** The work behind a slow link: read a price, insert a purchase and its lines, take from stock. */
record Purchase(int id, int item, int lines) {
  static final int ITEMS = 64;
  static final String READ = "select price from item where id = ?";
  static final String INSERT = "insert into purchase (id, total) values (?, ?)";
  static final String INSERT_LINE = "insert into line (id, purchase) values (?, ?)";
  static final String TAKE = "update item set sold = sold + 1 where id = ?";
  static final String AUDIT = "insert into audit (purchase) values (?)";

  record Write(String sql, List<Object> values) {}

  static void createTables(TestDatabase database) {
    database.execute(
        "create table item (id int primary key, price int, sold int)",
        "create table purchase (id int primary key, total int)",
        "create table line (id int primary key, purchase int)",
        "create table audit (purchase int primary key)",
        "create table request_keys (id varchar(64) primary key, response varchar(64))");
    for (int item = 0; item < ITEMS; item++) {
      database.execute("insert into item values (" + item + ", 7, 0)");
    }
  }

  List<Integer> lineIds() {
    return IntStream.range(id * lines, (id + 1) * lines).boxed().toList();
  }

  List<Object[]> lineRows() {
    return lineIds().stream().map(line -> new Object[] {line, id}).toList();
  }

  /** The stock comes last, so that its row is locked for the shortest time. */
  List<Write> writes(int price) {
    List<Write> writes = new ArrayList<>();
    writes.add(new Write(INSERT, List.of(id, price)));
    lineIds().forEach(line -> writes.add(new Write(INSERT_LINE, List.of(line, id))));
    writes.add(new Write(TAKE, List.of(item)));
    return writes;
  }
}
