package notes;

import java.util.List;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** A service that was not migrated, and whose transaction the handlers join. */
@Service
class NoteImporter {
  private final NoteService notes;

  NoteImporter(NoteService notes) {
    this.notes = notes;
  }

  @Transactional
  List<String> importAll(List<String> titles) {
    return titles.stream().map(notes::create).toList();
  }
}
