package notes;

import java.util.List;
import java.util.UUID;
import org.springframework.context.annotation.Profile;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Repository;

@Repository
@Profile("jdbc")
class JdbcNoteStore implements NoteStore {
  private final JdbcTemplate jdbc;

  JdbcNoteStore(JdbcTemplate jdbc) {
    this.jdbc = jdbc;
  }

  @Override
  public String insert(String title) {
    String id = UUID.randomUUID().toString();
    jdbc.update("insert into note values (?, 0, ?)", id, title);
    return id;
  }

  @Override
  public void rename(String id, String title) {
    updateOne("update note set title = ? where id = ?", title, id);
  }

  @Override
  public void delete(String id) {
    updateOne("delete from note where id = ?", id);
  }

  @Override
  public List<String> titles() {
    return jdbc.queryForList("select title from note order by title", String.class);
  }

  private void updateOne(String sql, Object... values) {
    if (jdbc.update(sql, values) == 0) {
      throw new NoSuchNoteException();
    }
  }
}
