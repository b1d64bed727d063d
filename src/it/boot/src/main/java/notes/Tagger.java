package notes;

import java.util.Set;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** A service that was not migrated, and that counts on being given an attached entity. */
@Service
class Tagger {
  @Transactional
  Set<String> tag(Note note, String tag) {
    note.tags.add(tag);
    return note.tags;
  }
}
