package notes;

import java.util.List;
import java.util.UUID;
import org.springframework.context.annotation.Profile;
import org.springframework.data.domain.Sort;
import org.springframework.stereotype.Repository;

@Repository
@Profile("!jdbc")
class JpaNoteStore implements NoteStore {
  private final Notes notes;

  JpaNoteStore(Notes notes) {
    this.notes = notes;
  }

  @Override
  public String insert(String title) {
    return notes.save(new Note(UUID.randomUUID().toString(), title)).id;
  }

  @Override
  public void rename(String id, String title) {
    find(id).title = title;
  }

  @Override
  public void delete(String id) {
    notes.delete(find(id));
  }

  @Override
  public List<String> titles() {
    return notes.findAll(Sort.by("title")).stream().map(note -> note.title).toList();
  }

  private Note find(String id) {
    return notes.findById(id).orElseThrow(NoSuchNoteException::new);
  }
}
