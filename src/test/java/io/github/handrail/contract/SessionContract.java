package io.github.handrail.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.github.handrail.Cancellation;
import io.github.handrail.HandlerOptions;
import io.github.handrail.Result;
import io.github.handrail.contract.Rig.Op;
import io.github.handrail.support.Database;
import io.github.handrail.support.Faults;
import io.github.handrail.support.Sql;
import io.github.handrail.support.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.ThreadLocalRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A session lock or setting that a call could not take back never reaches the next borrower. */
public interface SessionContract {
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  default void freesASessionLockWhoseReleaseWasRefused(boolean transactional, Rig rig)
      throws SQLException {
    rig.usePoolOfOne();
    int lock = ThreadLocalRandom.current().nextInt(1, Integer.MAX_VALUE);
    Op op =
        rig.handler()
            .options(transactional ? HandlerOptions.mutation() : HandlerOptions.nonTransactional())
            .does(
                ctx -> {
                  Sql.strings(ctx.connection(), lock(rig, lock));
                  ctx.cancellation().cancel();
                  Sql.strings(ctx.connection(), unlock(rig, lock));
                })
            .register();

    Result<Void> result = op.call(1, Rig.NEVER_SLOW.withCancellation(Cancellation.create()));

    Rig.assertFailure(result, "CANCELED");
    assertFree(rig, lock);
  }

  @Test
  default void freesASessionLockThatAFailedCallNeverReleased(Rig rig) throws SQLException {
    rig.usePoolOfOne();
    int lock = ThreadLocalRandom.current().nextInt(1, Integer.MAX_VALUE);

    Result<Void> result =
        rig.handler()
            .does(ctx -> Sql.strings(ctx.connection(), lock(rig, lock)))
            .does(ctx -> rig.update(ctx, Rig.DUPLICATE))
            .call(1);

    rig.assertRolledBack(result, "UNIQUE_VIOLATION");
    assertFree(rig, lock);
  }

  @Test
  default void keepsAConnectionWhoseCleanUpRan(Rig rig) {
    rig.usePoolOfOne();
    Faults driver = rig.faultsBeneathPool();
    int lock = ThreadLocalRandom.current().nextInt(1, Integer.MAX_VALUE);
    Op op =
        rig.handler()
            .does(ctx -> Sql.strings(ctx.connection(), lock(rig, lock)))
            .does(ctx -> Sql.strings(ctx.connection(), unlock(rig, lock)))
            .does(ctx -> rig.update(ctx, Rig.DUPLICATE))
            .register();
    op.call(1);
    Connection first = driver.lastConnection();

    rig.assertRolledBack(op.call(1), "UNIQUE_VIOLATION");

    assertThat(driver.lastConnection()).isSameAs(first);
  }

  @Test
  default void dropsASettingWhoseResetWasRefused(Rig rig) throws SQLException {
    rig.usePoolOfOne();
    boolean postgres = rig.kind() == Database.POSTGRESQL;
    String set = postgres ? "set app.tenant = " : "set @tenant = ";
    Op op =
        rig.handler()
            .options(HandlerOptions.nonTransactional())
            .does(ctx -> Sql.update(ctx.connection(), set + "'acme'"))
            .does(ctx -> ctx.cancellation().cancel())
            .does(ctx -> Sql.update(ctx.connection(), set + "''"))
            .register();

    op.call(1, Rig.NEVER_SLOW.withCancellation(Cancellation.create()));

    try (Connection next = rig.pool().getConnection()) {
      String show = postgres ? "select current_setting('app.tenant', true)" : "select @tenant";
      assertThat(Sql.strings(next, show)).containsOnlyNulls();
    }
  }

  /** Waits for the lock, since a server frees it a moment after its session is cut. */
  private static void assertFree(Rig rig, int lock) throws SQLException {
    try (Connection other = TestDatabase.driver(rig.db.url()).getConnection();
        Statement wait = other.createStatement()) {
      wait.setQueryTimeout(20);
      assertThatCode(() -> wait.execute(lock(rig, lock))).doesNotThrowAnyException();
    }
  }

  private static String lock(Rig rig, int id) {
    return (rig.kind() == Database.POSTGRESQL
            ? "select pg_advisory_lock(%d)"
            : "select GET_LOCK('%d', 600) from accounts where id = 1")
        .formatted(id);
  }

  private static String unlock(Rig rig, int id) {
    return (rig.kind() == Database.POSTGRESQL
            ? "select pg_advisory_unlock(%d)"
            : "select release_lock('%d')")
        .formatted(id);
  }
}
