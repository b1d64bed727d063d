package notes;

import java.util.UUID;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Component;

/** Stands for a side effect, such as a message to a chat room. A table makes it countable. */
@Component
class Announcer {
  private final JdbcTemplate jdbc;

  Announcer(JdbcTemplate jdbc) {
    this.jdbc = jdbc;
  }

  void announce(UUID note) {
    jdbc.update("insert into announcement values (?)", note);
  }
}
