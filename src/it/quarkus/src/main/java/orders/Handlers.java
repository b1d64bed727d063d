package orders;

import io.github.handrail.BaseHandler;
import io.github.handrail.IdempotencyOptions;
import io.github.handrail.Registry;
import io.github.handrail.jta.JtaTransactions;
import io.quarkus.runtime.Startup;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.Disposes;
import jakarta.enterprise.inject.Instance;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import jakarta.transaction.TransactionManager;
import javax.sql.DataSource;

/** Makes the registry at startup, and registers every handler bean. */
@Singleton
public class Handlers {
  @Produces
  @Singleton
  @Startup
  Registry registry(
      TransactionManager manager, DataSource pool, @Any Instance<BaseHandler<?, ?>> handlers) {
    Registry registry =
        Registry.builder()
            .dataSource(pool)
            .transactions(JtaTransactions.of(manager, pool))
            .idempotency(IdempotencyOptions.defaults().withCreateTable(true))
            .build();
    handlers.forEach(registry::register);
    return registry;
  }

  void close(@Disposes Registry registry) {
    registry.close();
  }
}
