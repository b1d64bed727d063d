package io.github.handrail.failover;

import static io.github.handrail.support.OrderDesk.key;
import static io.github.handrail.support.OrderDesk.verdict;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.CallOptions;
import io.github.handrail.support.OrderDesk;
import io.github.handrail.support.Poll;
import io.github.handrail.support.Sql;
import io.github.handrail.support.TestDatabase;
import java.net.URI;
import java.sql.Connection;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One registry and one pool, with a URL that names both servers, live through a failover. */
class PromotionTest extends Applications {
  @RegisterExtension static final Cluster CLUSTER = new Cluster("postgres");

  private DataSource pool;
  private OrderDesk desk;

  @BeforeEach
  void writeToTheFirstPrimary() throws Exception {
    CLUSTER.run("reset");
    CLUSTER.first().execute(OrderDesk.CREATE_TABLE);
    // With one connection, the call after a failure shows whether it was lent again.
    pool = pool(TestDatabase.driver(urlOfBoth()), 1);
    desk = closedLater(new OrderDesk(pool));
  }

  @ParameterizedTest(name = "keyed: {0}")
  @ValueSource(booleans = {false, true})
  void writesToTheNewPrimaryAfterTheOldOneCrashedDuringACall(boolean keyed) throws Exception {
    assertThat(place(1, keyed)).isEqualTo("success");
    desk.next(
        (connection, id) -> {
          CLUSTER.run("promote");
          OrderDesk.insert(connection, id);
        });

    assertFailsOnceAndThenWritesToTheNewPrimary(keyed);
    if (keyed) {
      assertThat(place(1, true)).isEqualTo("replay");
    }
  }

  @ParameterizedTest(name = "keyed: {0}")
  @ValueSource(booleans = {false, true})
  void givesUpAConnectionToAServerThatHasBecomeReadOnly(boolean keyed) throws Exception {
    // Unkeyed, so that no purge of keys meets the read-only server before the call does.
    assertThat(place(1, false)).isEqualTo("success");
    CLUSTER.first().execute("alter system set default_transaction_read_only = on");
    CLUSTER.first().execute("select pg_reload_conf()");
    CLUSTER.second().execute("select pg_promote()");
    try (Connection pooled = pool.getConnection()) {
      Poll.until(
          "the pooled connection is read-only",
          () -> Sql.strings(pooled, "show transaction_read_only").equals(List.of("on")));
    }

    assertFailsOnceAndThenWritesToTheNewPrimary(keyed);
    assertThat(CLUSTER.first().orders()).containsExactly(1);
  }

  private void assertFailsOnceAndThenWritesToTheNewPrimary(boolean keyed) throws Exception {
    assertThat(List.of(place(2, keyed), place(2, keyed), place(3, keyed)))
        .containsExactly("DB_UNAVAILABLE, retryable", "success", "success");
    assertThat(CLUSTER.second().orders()).containsExactly(1, 2, 3);
    assertThat(desk.hooked()).containsExactlyInAnyOrder(1, 2, 3);
  }

  private String place(int id, boolean keyed) {
    return verdict(desk.place(id, keyed ? key("order-" + id) : CallOptions.defaults()));
  }

  private static String urlOfBoth() {
    String standby = URI.create(CLUSTER.second().url().substring("jdbc:".length())).getAuthority();
    // The driver remembers each server's role for the whole JVM, and every test swaps the roles.
    return CLUSTER.first().url().replace("/postgres?", "," + standby + "/postgres?")
        + "&targetServerType=primary&hostRecheckSeconds=0";
  }
}
