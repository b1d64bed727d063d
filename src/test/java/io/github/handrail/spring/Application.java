package io.github.handrail.spring;

import io.github.handrail.BaseHandler;
import io.github.handrail.Dispatchable;
import io.github.handrail.HandlerContext;
import io.github.handrail.HandlerOptions;
import io.github.handrail.Receipt;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import java.util.UUID;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceInitializationAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceTransactionManagerAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.JdbcTemplateAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.jdbc.core.JdbcTemplate;

/** A small Boot application on Boot's own pool and transaction manager, for tests to add to. */
final class Application {
  static final RequestContext REQUEST = RequestContext.builder().userId("u1").build();

  record Note(String noteText) implements Dispatchable<Void> {}

  /** Inserts the note, fails if it says "bad", and marks it as seen in its hook. */
  static class AddNote extends BaseHandler<Note, Void> {
    private final JdbcTemplate jdbc;

    AddNote(JdbcTemplate jdbc) {
      this.jdbc = jdbc;
    }

    @Override
    protected HandlerOptions defaultOptions() {
      return HandlerOptions.mutation().withJsonDispatch(true);
    }

    @Override
    protected Result<Void> execute(Note note, HandlerContext ctx) {
      jdbc.update("insert into notes values (?, false)", note.noteText());
      return note.noteText().equals("bad") ? Result.conflict() : Result.ok();
    }

    @Override
    protected void afterCommit(Receipt<Note, Void> receipt, HandlerContext ctx) {
      jdbc.update("update notes set seen = true where text = ?", receipt.input().noteText());
    }
  }

  private Application() {}

  /** Each runner has a database of its own, which lasts while a connection to it is open. */
  static ApplicationContextRunner runner() {
    return new ApplicationContextRunner()
        .withConfiguration(
            AutoConfigurations.of(
                HandrailAutoConfiguration.class,
                DataSourceAutoConfiguration.class,
                DataSourceInitializationAutoConfiguration.class,
                DataSourceTransactionManagerAutoConfiguration.class,
                JdbcTemplateAutoConfiguration.class))
        .withPropertyValues(
            "spring.datasource.url=jdbc:h2:mem:" + UUID.randomUUID(),
            "spring.sql.init.schema-locations=classpath:io/github/handrail/spring/notes.sql");
  }
}
