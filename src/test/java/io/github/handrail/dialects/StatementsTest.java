package io.github.handrail.dialects;

import io.github.handrail.HandlerOptions;
import io.github.handrail.Result;
import io.github.handrail.support.Faults;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which statements count as a write, a commit or a change of mode on each database. */
class StatementsTest extends Fixture {
  private static final String MAY_COMMIT = "can commit the open transaction";
  private static final String CONTROLS = "begins or ends a transaction";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      POSTGRESQL | with x as (insert into items values (2) returning id) select id from x
      POSTGRESQL | with x as materialized ( /* why */ update items set id = 2 returning id) select 1
      POSTGRESQL | with x as (delete from items) select 1
      POSTGRESQL | with x as (select 1) update "items" set id = 2
      POSTGRESQL | with x as (select 1) merge into items using x on true when matched then delete
      POSTGRESQL | explain analyze insert into items values (2)
      POSTGRESQL | explain (analyze, buffers off) with x as (delete from items) select 1
      POSTGRESQL | select * into copied from items
      POSTGRESQL | copy items (id) from stdin
      POSTGRESQL | copy (delete from items returning id) to stdout
      POSTGRESQL | refresh materialized view totals
      MYSQL      | with x as (select 1) delete items from items, x
      MYSQL      | load data local infile 'items.csv' into table items
      MARIADB    | select id from items into outfile 'items.csv'
      SQLITE     | with x as (select 2) replace into items select * from x
      H2         | select id from final table (insert into items values (2))
      """)
  void refusesAWriteThatIsHiddenInANestedQuery(String name, String sql) {
    start(name);

    assertRefused(mutate(c -> query(sql).orElseThrow()), "A query cannot write");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      POSTGRESQL | select id from items for update
      POSTGRESQL | with x as (select id from items for no key update skip locked) select * from x
      POSTGRESQL | select id from items where id in (1, 2) for update of items
      POSTGRESQL | select max(update), 'insert into', 1 as "into" from (select 1 as update) t
      POSTGRESQL | explain update items set id = 2
      POSTGRESQL | explain (analyze false) delete from items
      POSTGRESQL | explain analyze select id from items
      MYSQL      | select (insert('abc', 1, 1, 'x')), replace('a', 'a', 'b')
      MYSQL      | select id into @id from items
      HSQLDB     | with x (n) as (values (1)) select n from x
      """)
  void allowsAReadThatLooksLikeAWriteInANestedQuery(String name, String sql) {
    start(name);

    assertCommitted(mutate(c -> query(sql).orElseThrow()));
  }

  private Result<Void> query(String sql) {
    return call(HandlerOptions.query(), running(sql));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      POSTGRESQL | set local app.isolation = 'x'
      POSTGRESQL | set local isolation.level = 'x'
      POSTGRESQL | set local app.autocommit to 'x'
      POSTGRESQL | set local application_name = isolation
      MYSQL      | set @isolation = 1, @autocommit = @@autocommit
      MARIADB    | set @level = @@session.tx_isolation
      H2         | set @isolation = 1
      HSQLDB     | set schema public
      """)
  void allowsASettingThatOnlySoundsLikeAMode(String name, String sql) {
    start(name);

    assertCommitted(mutate(running(sql)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      POSTGRESQL | set local "transaction_isolation" = serializable
      POSTGRESQL | set transaction read write, isolation level serializable
      MYSQL      | set @a = 1, @@local.autocommit := 1
      MYSQL      | select 1 /*M! ' */; commit -- '
      """)
  void refusesAModeOrACommitHoweverItIsSpelled(String name, String sql) {
    start(name);

    assertRefused(mutate(running(sql)), CONTROLS);
  }

  @ParameterizedTest
  @CsvSource({
    "MYSQL, load index into cache items",
    "MYSQL, import table from 'items.sdi'",
    "MARIADB, load index into cache items",
    "HSQLDB, checkpoint",
    "HSQLDB, set table items read write",
    "HSQLDB, set database sql names false",
    "HSQLDB, script"
  })
  void refusesAStatementThatMayCommit(String name, String sql) {
    start(name);

    assertRefused(mutate(running(sql)), MAY_COMMIT);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      MYSQL      | set sql_mode = 'NO_BACKSLASH_ESCAPES'   | select 'C:\\'; commit -- '
      MARIADB    | set sql_mode = 'NO_BACKSLASH_ESCAPES'   | select 'C:\\'; commit -- '
      MARIADB    | set sql_mode = 'ANSI_QUOTES'            | select '\\'' as "\\"; commit -- "
      MARIADB    | select 1 | set sql_mode = 'NO_BACKSLASH_ESCAPES'; select '\\'; commit -- '
      POSTGRESQL | set standard_conforming_strings = off   | select '\\''; commit -- '
      """)
  void findsACommitHoweverTheSessionReadsBackslashes(String name, String setting, String sql) {
    startWith(name, setting);

    assertRefused(mutate(running(sql)), CONTROLS);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      MYSQL      | set sql_mode = 'NO_BACKSLASH_ESCAPES' | select 'C:\\', '; commit'
      MYSQL      | set sql_mode = ''                     | select 'it\\'s; commit'
      MARIADB    | set sql_mode = 'ANSI_QUOTES'          | select 1 as "\\", '"; commit'
      POSTGRESQL | set standard_conforming_strings = on  | select 'C:\\', '; commit'
      POSTGRESQL | set standard_conforming_strings = off | select 'it\\'s; commit'
      """)
  void allowsTextThatHoldsACommitOnlyIfItIsMisread(String name, String setting, String sql) {
    startWith(name, setting);

    assertCommitted(mutate(running(sql)));
  }

  private void startWith(String name, String setting) {
    open(name);
    connect(db.pool(config -> config.setConnectionInitSql(setting)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"13.0.0", "15.2-YB-2.25.0.0-b0", "8.0.2"})
  void refusesDdlOnAServerThatOnlySpeaksPostgresqlsProtocol(String version) {
    open("POSTGRESQL");
    connect(poolPosingAs("PostgreSQL", version));

    assertRefused(mutate(running("create table more (id int)")), MAY_COMMIT);
    assertCommitted(mutate(running("select 1")));
  }

  @ParameterizedTest
  @ValueSource(strings = {"17.2", "15.20 (Debian 15.20-0+deb12u1)", "18beta1", "19devel"})
  void allowsDdlOnPostgresqlItself(String version) {
    open("POSTGRESQL");
    connect(poolPosingAs("PostgreSQL", version));

    assertCommitted(mutate(running("create table more (id int)")));
  }

  @Test
  void noticesOnAnUnknownDatabaseThatTheTransactionEndedInAProcedure() {
    open("HSQLDB");
    var jdbc = new Faults();
    connect(jdbc.wrap(db.pool()));
    db.execute("create procedure tidy() modifies sql data delete from items where id = 9");
    assertCommitted(mutate(running("call tidy()")));

    // HSQLDB's own procedures cannot end a transaction, so the test does it for this one.
    jdbc.after(Faults.sql("call"), () -> jdbc.lastConnection().rollback());

    assertFailed(mutate(running("call tidy()")), "OUTCOME_UNKNOWN");
  }
}
