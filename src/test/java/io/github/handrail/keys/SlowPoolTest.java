package io.github.handrail.keys;

import static io.github.handrail.keys.Outcomes.fresh;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.support.Database;
import io.github.handrail.support.Faults;
import java.sql.SQLTimeoutException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** A keyed call behind a busy pool. */
class SlowPoolTest extends Shop {
  SlowPoolTest() {
    super(Database.H2);
  }

  @Test
  void doesNotCountTheWaitForAConnectionAsAWaitForADuplicate() {
    var faults = new Faults();
    Duration wait = Duration.ofSeconds(2);
    PlaceOrder handler =
        placeOrder(
            registry(
                builder ->
                    builder
                        .dataSource(faults.wrap(db.pool()))
                        .idempotency(PATIENT.withDuplicateWait(wait))));
    faults.before(Faults.method("DataSource.getConnection"), () -> Thread.sleep(wait.toMillis()));
    faults.before(Faults.sql("insert into handrail"), Faults.raise(new SQLTimeoutException()));

    fresh(send(handler));

    assertThat(faults.isSpent()).isTrue();
  }
}
