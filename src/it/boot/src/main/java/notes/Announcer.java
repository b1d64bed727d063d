package notes;

import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

/** Stands for a side effect, such as a message to a chat room. A table makes it countable. */
@Component
class Announcer {
  private final JdbcTemplate jdbc;

  Announcer(JdbcTemplate jdbc) {
    this.jdbc = jdbc;
  }

  @Transactional(propagation = Propagation.REQUIRES_NEW)
  void announce(String note) {
    jdbc.update("insert into announcement values (?)", note);
  }
}
