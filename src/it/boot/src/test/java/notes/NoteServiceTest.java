package notes;

import org.junit.jupiter.api.Nested;
import org.springframework.boot.data.jpa.test.autoconfigure.DataJpaTest;
import org.springframework.boot.jdbc.test.autoconfigure.JdbcTest;
import org.springframework.test.context.ActiveProfiles;
import org.springframework.test.context.ContextConfiguration;

/** Runs the same tests against each form of the service, with each store, on each database. */
class NoteServiceTest {
  @Nested
  @DataJpaTest(showSql = false)
  @ActiveProfiles({"original", "jpa"})
  @ContextConfiguration(initializers = Database.PostgreSql.class)
  class OriginalWithJpaOnPostgreSql extends NoteServiceContract {}

  @Nested
  @DataJpaTest(showSql = false)
  @ActiveProfiles({"original", "jpa"})
  @ContextConfiguration(initializers = Database.Hsqldb.class)
  class OriginalWithJpaOnHsqldb extends NoteServiceContract {}

  @Nested
  @JdbcTest
  @ActiveProfiles({"original", "jdbc"})
  @ContextConfiguration(initializers = Database.PostgreSql.class)
  class OriginalWithJdbcOnPostgreSql extends NoteServiceContract {}

  @Nested
  @JdbcTest
  @ActiveProfiles({"original", "jdbc"})
  @ContextConfiguration(initializers = Database.Hsqldb.class)
  class OriginalWithJdbcOnHsqldb extends NoteServiceContract {}

  @Nested
  @DataJpaTest(showSql = false)
  @ActiveProfiles({"migrated", "jpa"})
  @ContextConfiguration(initializers = Database.PostgreSql.class)
  class MigratedWithJpaOnPostgreSql extends NoteServiceContract {}

  @Nested
  @DataJpaTest(showSql = false)
  @ActiveProfiles({"migrated", "jpa"})
  @ContextConfiguration(initializers = Database.Hsqldb.class)
  class MigratedWithJpaOnHsqldb extends NoteServiceContract {}

  @Nested
  @JdbcTest
  @ActiveProfiles({"migrated", "jdbc"})
  @ContextConfiguration(initializers = Database.PostgreSql.class)
  class MigratedWithJdbcOnPostgreSql extends NoteServiceContract {}

  @Nested
  @JdbcTest
  @ActiveProfiles({"migrated", "jdbc"})
  @ContextConfiguration(initializers = Database.Hsqldb.class)
  class MigratedWithJdbcOnHsqldb extends NoteServiceContract {}
}
