package io.github.handrail.contract;

import static io.github.handrail.contract.Rig.assertSuccess;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Named.named;

import io.github.handrail.HandlerContext;
import io.github.handrail.HandlerOptions;
import io.github.handrail.Result;
import io.github.handrail.Status;
import io.github.handrail.contract.Rig.Op;
import io.github.handrail.contract.Rig.Work;
import io.github.handrail.support.Sql;
import io.github.handrail.support.TestDatabase;
import java.io.StringReader;
import java.sql.Blob;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.postgresql.PGConnection;

/** PostgreSQL turns the commit of an aborted transaction into a silent rollback. */
public interface PostgresContract {
  @Test
  default void reportsWriteSkewFoundAtCommitAsAConflict(Rig rig) {
    String read = "select sum(balance) from accounts";
    var executed = new AtomicBoolean();
    Op op =
        rig.handler()
            .insertsId()
            .does(
                ctx -> {
                  try (Connection rival = TestDatabase.driver(rig.db.url()).getConnection()) {
                    rival.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
                    rival.setAutoCommit(false);
                    Sql.longs(rival, read);
                    rig.query(ctx, read);
                    Sql.update(rival, Dialect.credit(2));
                    rig.update(ctx, Dialect.credit(1));
                    rival.commit();
                  }
                  executed.set(true);
                })
            .options(HandlerOptions.mutation().withIsolation(Connection.TRANSACTION_SERIALIZABLE))
            .register();

    rig.assertRolledBack(op.call(1), "TRANSACTION_CONFLICT");
    assertThat(executed).isTrue();
  }

  @Test
  default void tellsTheServerThatAQueryIsReadOnly(Rig rig) {
    String mode = "select current_setting('transaction_read_only')::boolean::int";
    rig.usePoolOfOne();

    Rig.assertSuccess(
        rig.handler()
            .options(HandlerOptions.query())
            .does(ctx -> assertThat(rig.query(ctx, mode)).containsExactly(1L))
            .call(0));
    rig.assertCommitted(rig.handler().insertsId().call(1), 1);
  }

  @Test
  default void namesAnExclusionConstraint(Rig rig) {
    Result<Void> result =
        rig.handler()
            .insertsId()
            .does(
                ctx -> {
                  rig.update(
                      ctx,
                      "create table slots (span int4range, constraint no_overlap exclude using gist (span with &&))");
                  rig.update(ctx, "insert into slots values ('[1,5)'), ('[3,7)')");
                })
            .call(1);

    assertThat(rig.assertRolledBack(result, "UNIQUE_VIOLATION").constraint())
        .contains("no_overlap");
  }

  /** Errors on the server that no executed statement reports, each with its failure code. */
  static Stream<Arguments> hiddenErrors() {
    String unknown = "UNHANDLED_EXCEPTION";
    return Stream.of(
        error("COPY", "UNIQUE_VIOLATION", ctx -> copy(ctx, 1)),
        error(
            "describing a statement",
            unknown,
            ctx -> ctx.connection().prepareStatement("select * from missing").getMetaData()),
        error(
            "describing parameters",
            unknown,
            ctx ->
                ctx.connection().prepareStatement("select ? from missing").getParameterMetaData()),
        error(
            "a missing cursor",
            unknown,
            ctx -> row(ctx, "select 'missing'::refcursor").getObject(1)),
        error(
            "a missing large object",
            unknown,
            ctx -> row(ctx, "select 1::oid").getBlob(1).length()),
        error(
            "a large object by class",
            unknown,
            ctx -> row(ctx, "select 1::oid").getObject(1, Blob.class).length()),
        error(
            "a released savepoint",
            unknown,
            ctx -> {
              Savepoint first = ctx.connection().setSavepoint();
              Savepoint second = ctx.connection().setSavepoint();
              ctx.connection().releaseSavepoint(first);
              ctx.connection().releaseSavepoint(second);
            }));
  }

  private static Arguments error(String name, String code, Work work) {
    return Arguments.of(named(name, work), code);
  }

  private static void copy(HandlerContext ctx, int id) throws Exception {
    ctx.connection()
        .unwrap(PGConnection.class)
        .getCopyAPI()
        .copyIn("copy items from stdin", new StringReader(id + "\n"));
  }

  private static ResultSet row(HandlerContext ctx, String sql) throws SQLException {
    ResultSet rows = ctx.connection().createStatement().executeQuery(sql);
    rows.next();
    return rows;
  }

  @ParameterizedTest
  @MethodSource("hiddenErrors")
  default void neverReportsAnAbortedTransactionAsCommitted(Work hidden, String code, Rig rig) {
    Result<Void> result =
        rig.handler().insertsId().does(ctx -> assertThatThrownBy(() -> hidden.run(ctx))).call(1);

    assertThat(result.status()).isNotEqualTo(Status.OUTCOME_UNKNOWN);
    rig.assertRolledBack(result, code);
  }

  @Test
  default void commitsWorkDoneThroughTheDriversOwnApi(Rig rig) {
    Result<Void> result = rig.handler().insertsId().does(ctx -> copy(ctx, 2)).call(1);

    assertSuccess(result);
    assertThat(rig.rows()).containsExactly(1, 2);
  }

  @Test
  default void allowsBlocksAndFunctionBodies(Rig rig) {
    Result<Void> result =
        rig.handler()
            .insertsId()
            .does(
                ctx -> {
                  rig.update(ctx, "do $$ begin perform 1; end; $$");
                  rig.update(
                      ctx,
                      "create function one() returns int as $f$ begin return 1; end $f$ language plpgsql");
                  rig.update(ctx, "set local statement_timeout = 60000; drop function one");
                })
            .call(1);

    rig.assertCommitted(result, 1);
  }

  @Test
  default void reportsATerminatedSessionAsUnavailable(Rig rig) {
    rig.assertUnavailable(
        rig.handler()
            .insertsId()
            .does(ctx -> rig.query(ctx, "select 1 where pg_terminate_backend(pg_backend_pid())"))
            .call(1),
        "DB_UNAVAILABLE");
  }

  @Test
  default void noticesAnAbortThroughTheConnectionThatItBorrowedFromItsCaller(Rig rig) {
    Op command =
        rig.handler()
            .options(HandlerOptions.nonTransactional())
            .does(
                ctx -> {
                  PreparedStatement broken =
                      ctx.connection().prepareStatement("select * from missing");
                  rig.handler()
                      .insertsId()
                      .does(callee -> assertThatThrownBy(broken::getMetaData))
                      .call(1)
                      .orElseThrow();
                })
            .register();

    rig.assertRolledBack(command.call(0), "UNHANDLED_EXCEPTION");
  }
}
