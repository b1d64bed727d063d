package io.github.handrail.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.CallOptions;
import io.github.handrail.IdempotencyOptions;
import io.github.handrail.Registry;
import io.github.handrail.Status;
import io.github.handrail.support.Database;
import io.github.handrail.support.TestHandler;
import java.util.Locale;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FlywayTest extends Recipe {
  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "HSQLDB")
  void createsTheKeyTableBesideTheApplicationsMigrations(Database kind) {
    db = kind.open();
    DataSource pool = db.pool();
    String database = kind.name().toLowerCase(Locale.ROOT);

    Flyway flyway =
        Flyway.configure()
            .dataSource(pool)
            .locations("db/migration", "io/github/handrail/schema/" + database)
            .load();

    assertThat(flyway.migrate().migrationsExecuted).isEqualTo(2);
    assertThat(flyway.migrate().migrationsExecuted).isZero();
    registry =
        Registry.builder().dataSource(pool).idempotency(IdempotencyOptions.defaults()).build();
    var signUp = TestHandler.of("SignUp", Recipe::addUser).register(registry);
    var keyed = CallOptions.defaults().withIdempotencyKey("k1");
    assertThat(signUp.handle("ada", ADA, keyed).status()).isEqualTo(Status.OK);
    assertThat(signUp.handle("ada", ADA, keyed).status()).isEqualTo(Status.OK);
    assertThat(committed()).containsExactly("ada");
  }
}
