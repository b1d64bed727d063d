package io.github.handrail.keys;

import static io.github.handrail.keys.Outcomes.fresh;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.support.Database;
import io.github.handrail.support.Relay;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;

/** What a key costs on PostgreSQL's wire. */
class RoundTripsTest extends Shop {
  RoundTripsTest() {
    super(Database.POSTGRESQL);
  }

  @Test
  void makesAKeyedWriteInThreeRoundTrips() {
    Relay relay = db.relay();
    DataSource pool =
        db.pool(
            config -> {
              config.setDataSource(relay.dataSource());
              config.setMaximumPoolSize(1);
            });
    PlaceOrder handler = placeOrder(registry(builder -> builder.dataSource(pool)));

    List<Long> trips = new ArrayList<>();
    for (int i = 0; i < 21; i++) {
      long before = relay.roundTrips();
      fresh(handler.handle(ORDER, ALICE, key("key-" + i)));
      trips.add(relay.roundTrips() - before);
    }

    // The median leaves out the connection's set-up, the purge and the pool's checks.
    assertThat(trips.stream().sorted().toList().get(10)).as("%s", trips).isEqualTo(3);
  }
}
