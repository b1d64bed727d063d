package io.github.handrail.recipes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jooq.impl.DSL.field;
import static org.jooq.impl.DSL.table;

import io.github.handrail.support.Database;
import java.util.List;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.SQLDialect;
import org.jooq.Table;
import org.jooq.impl.DSL;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class JooqTest extends DataAccessRecipe {
  private static final Table<?> USERS = table("users");
  private static final Field<Long> ID = field("id", Long.class);
  private static final Field<String> NAME = field("name", String.class);

  private DSLContext jooq;

  @BeforeEach
  void configure() {
    var dialect =
        kind == Database.POSTGRESQL ? SQLDialect.POSTGRES : SQLDialect.valueOf(kind.name());
    jooq = DSL.using(dataSource, dialect);
  }

  @Override
  long insert(String name) {
    var insert = jooq.insertInto(USERS).set(NAME, name);
    if (kind == Database.MYSQL) { // It has no RETURNING.
      insert.execute();
      return jooq.lastID().longValueExact();
    }
    return insert.returningResult(ID).fetchSingle(ID);
  }

  @Override
  void insertAsBatch(List<String> names) {
    var batch = jooq.batch(jooq.insertInto(USERS).set(NAME, ""));
    for (String name : names) {
      batch = batch.bind(name);
    }
    batch.execute();
  }

  @Override
  List<String> names() {
    return jooq.select(NAME).from(USERS).orderBy(NAME).fetch(NAME);
  }

  @Test
  void itsOwnTransactionFailsACallButWorksOutsideOne() {
    Runnable work =
        () -> jooq.transaction(t -> t.dsl().insertInto(USERS).set(NAME, "ada").execute());

    assertRefused(work);
    work.run();

    assertThat(committed()).containsExactly("ada");
  }
}
