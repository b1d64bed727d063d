package notes;

import java.util.List;
import org.springframework.context.annotation.Profile;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** The service before the migration. */
@Service
@Profile("original")
@Transactional
class OriginalNoteService implements NoteService {
  private final NoteStore store;
  private final History history;
  private final Announcer announcer;

  OriginalNoteService(NoteStore store, History history, Announcer announcer) {
    this.store = store;
    this.history = history;
    this.announcer = announcer;
  }

  @Override
  public String create(String title) {
    history.record("created");
    String id = store.insert(title);
    TransactionSynchronizationManager.registerSynchronization(
        new TransactionSynchronization() {
          @Override
          public void afterCommit() {
            announcer.announce(id);
          }
        });
    return id;
  }

  @Override
  public void rename(String id, String title) {
    history.record("renamed");
    store.rename(id, title);
  }

  @Override
  @PreAuthorize("hasAuthority('notes.delete')")
  public void delete(String id) {
    history.record("deleted");
    store.delete(id);
  }

  @Override
  @Transactional(readOnly = true)
  public List<String> titles() {
    return store.titles();
  }
}
