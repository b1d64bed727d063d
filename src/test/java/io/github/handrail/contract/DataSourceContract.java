package io.github.handrail.contract;

import static io.github.handrail.contract.Rig.assertSuccess;
import static io.github.handrail.contract.Rig.swallow;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.handrail.Registry;
import io.github.handrail.Result;
import io.github.handrail.TransactionAwareDataSource;
import io.github.handrail.contract.Rig.Op;
import io.github.handrail.support.Database;
import io.github.handrail.support.Faults;
import io.github.handrail.support.Sql;
import io.github.handrail.support.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;

/**
 * {@link TransactionAwareDataSource} gives a repository the call's connection, or the plain pool.
 */
public interface DataSourceContract {
  private static DataSource aware(Rig rig) {
    rig.usePoolOfOne();
    DataSource aware = TransactionAwareDataSource.of(rig.pool());
    rig.useDataSource(aware);
    return aware;
  }

  /** Inserts as a repository does, which knows nothing of handlers. */
  private static void save(DataSource source, int id) throws SQLException {
    try (Connection connection = source.getConnection()) {
      Sql.update(connection, "insert into items values (?)", id);
    }
  }

  @Test
  default void joinsARepositoryToTheCallsTransaction(Rig rig) {
    DataSource source = aware(rig);
    Op op =
        rig.handler()
            .returns(
                (id, ctx) -> {
                  save(source, id);
                  save(source, id + 10);
                  return id == 1 ? Result.conflict() : Result.ok();
                })
            .register();

    rig.assertRolledBack(op.call(1), "CONFLICT");
    assertSuccess(op.call(2));
    assertThat(rig.rows()).containsExactly(2, 12);
  }

  @Test
  default void guardsARepositorysConnection(Rig rig) {
    DataSource source = aware(rig);

    rig.assertRefused(
        rig.handler().insertsId().does(ctx -> source.getConnection().commit()).call(1), "commit");
    rig.assertRolledBack(
        rig.handler().insertsId().does(ctx -> swallow(() -> save(source, 1))).call(1),
        "UNIQUE_VIOLATION");
  }

  @Test
  default void undoesARepositorysWorkWithItsNestedCall(Rig rig) {
    DataSource source = aware(rig);
    Op inner =
        rig.handler()
            .returns(
                (id, ctx) -> {
                  save(source, id);
                  return Result.conflict();
                })
            .register();

    rig.assertCommitted(rig.handler().insertsId().does(ctx -> inner.call(2)).call(1), 1);
  }

  @Test
  default void keepsWhatARepositoryWritesInAHook(Rig rig) {
    DataSource source = aware(rig);
    Op op =
        rig.handler()
            .insertsId()
            .afterCommit(
                (receipt, ctx) -> {
                  Sql.update(ctx.connection(), "insert into items values (2)");
                  save(source, 3);
                })
            .register();

    assertSuccess(op.call(1));
    rig.hooks();

    assertThat(rig.rows()).containsExactly(1, 2, 3);
  }

  @Test
  default void isThePlainPoolOutsideACall(Rig rig) throws SQLException {
    DataSource source = aware(rig);
    assertSuccess(rig.handler().insertsId().call(1));

    try (Connection connection = source.getConnection()) {
      assertThat(connection.getAutoCommit()).isEqualTo(rig.pool().isAutoCommit());
      connection.setAutoCommit(false);
      Sql.update(connection, "insert into items values (2)");
      connection.commit();
    }

    assertThat(rig.rows()).containsExactly(1, 2);
  }

  @Test
  default void leavesAnotherDatabasesRepositoryAlone(Rig rig) {
    try (TestDatabase other = Database.H2.open()) {
      other.execute("create table items (id int)");
      DataSource elsewhere = TransactionAwareDataSource.of(other.pool());

      rig.assertCommitted(rig.handler().insertsId().does(ctx -> save(elsewhere, 2)).call(1), 1);
      assertThat(other.longs("select id from items")).containsExactly(2L);
    }
  }

  /** Its repositories would not find the call, and each of their statements would commit alone. */
  @Test
  default void refusesAWrapperAroundIt(Rig rig) {
    DataSource traced = new Faults().wrap(aware(rig));

    assertThatThrownBy(() -> Registry.builder().dataSource(traced))
        .hasMessageContaining("outermost");
  }
}
