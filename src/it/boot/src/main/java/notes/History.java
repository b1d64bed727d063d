package notes;

import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

/** A service that was not migrated. It joins the transaction of whoever calls it. */
@Service
@Transactional(propagation = Propagation.MANDATORY)
class History {
  private final JdbcTemplate jdbc;

  History(JdbcTemplate jdbc) {
    this.jdbc = jdbc;
  }

  void record(String event) {
    jdbc.update("insert into history values (?)", event);
  }
}
