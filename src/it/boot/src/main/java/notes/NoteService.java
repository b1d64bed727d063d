package notes;

import java.util.List;

/** Has two forms, before and after the migration, which its callers cannot tell apart. */
interface NoteService {
  String create(String title);

  void rename(String id, String title);

  void delete(String id);

  List<String> titles();
}
