package io.github.handrail.contract;

import io.github.handrail.support.TestDatabase;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.extension.support.TypeBasedParameterResolver;

/** Opens one database for a test class, and passes each test a new {@link Rig} as a parameter. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(value = 10, unit = TimeUnit.MINUTES)
@ExtendWith(Topics.class)
public abstract class Rigged {
  private final TestDatabase.Source source;
  private TestDatabase database;
  private Rig rig;

  @RegisterExtension
  final ParameterResolver resolver =
      new TypeBasedParameterResolver<Rig>() {
        @Override
        public Rig resolveParameter(ParameterContext parameter, ExtensionContext context) {
          return rig;
        }
      };

  protected Rigged(TestDatabase.Source source) {
    this.source = source;
  }

  /** The auto-commit mode in which the pool lends its connections. */
  protected boolean poolAutoCommit() {
    return true;
  }

  protected Stack newStack() {
    return new Stack();
  }

  @BeforeAll
  void openDatabase() {
    database = source.open();
    Rig.createTables(database);
  }

  @BeforeEach
  void openRig() {
    rig = new Rig(database, poolAutoCommit(), newStack());
  }

  @AfterEach
  void closeRig() {
    rig.close();
  }

  @AfterAll
  void closeDatabase() {
    if (database != null) {
      database.close();
    }
  }
}
