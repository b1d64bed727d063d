package notes;

import java.util.List;

/** Data access, with JPA or, under the profile {@code jdbc}, with {@code JdbcTemplate}. */
interface NoteStore {
  String insert(String title);

  void rename(String id, String title);

  void delete(String id);

  List<String> titles();
}
