package notes;

import io.github.handrail.spring.RequestContextProvider;
import java.util.List;
import org.springframework.context.annotation.Profile;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** The same service, with each write delegating to a handler. */
@Service
@Profile("!original")
class MigratedNoteService implements NoteService {
  private final NoteStore store;
  private final CreateNote createNote;
  private final RenameNote renameNote;
  private final DeleteNote deleteNote;
  private final RequestContextProvider caller;

  MigratedNoteService(
      NoteStore store,
      CreateNote createNote,
      RenameNote renameNote,
      DeleteNote deleteNote,
      RequestContextProvider caller) {
    this.store = store;
    this.createNote = createNote;
    this.renameNote = renameNote;
    this.deleteNote = deleteNote;
    this.caller = caller;
  }

  @Override
  public String create(String title) {
    return createNote.handle(new CreateNote.Draft(title), caller.current()).orElseRethrow().id();
  }

  @Override
  public void rename(String id, String title) {
    renameNote.handle(new RenameNote.Change(id, title), caller.current()).orElseRethrow();
  }

  @Override
  public void delete(String id) {
    deleteNote.handle(id, caller.current()).orElseRethrow();
  }

  @Override
  @Transactional(readOnly = true)
  public List<String> titles() {
    return store.titles();
  }
}
