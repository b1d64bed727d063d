package io.github.handrail.jta;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.handrail.MisuseException;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.support.Database;
import io.github.handrail.support.TestHandler;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.datasource.DelegatingDataSource;

/** A registry that owns its transactions refuses a pool that enlists in JTA. */
class EnlistingPoolTest {
  @Test
  void theBuilderRefusesItEvenBehindAWrapper() throws SQLException {
    try (var db = Database.H2.open();
        var pool = Narayana.pool(db.url())) {
      for (DataSource source : new DataSource[] {pool, new DelegatingDataSource(pool)}) {
        assertThatThrownBy(() -> Registry.builder().dataSource(source).build())
            .isInstanceOf(MisuseException.class)
            .hasMessageContaining("JtaTransactions.of");
      }
    }
  }

  @Test
  void aCallThatIsRoutedToItDoesNotRun() throws SQLException {
    try (var db = Database.H2.open();
        var pool = Narayana.pool(db.url());
        var registry = Registry.builder().dataSourceFor(request -> pool).build()) {
      var ran = new AtomicBoolean();
      var handler =
          TestHandler.<Integer, Boolean>of("Run", (id, ctx) -> Result.ok(ran.getAndSet(true)))
              .register(registry);

      var failure = (Result.Failure<Boolean>) handler.handle(1, RequestContext.anonymous());

      assertThat(failure.cause().orElseThrow()).hasMessageContaining("JtaTransactions.of");
      assertThat(ran).isFalse();
    }
  }
}
