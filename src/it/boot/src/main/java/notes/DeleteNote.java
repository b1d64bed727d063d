package notes;

import io.github.handrail.BaseHandler;
import io.github.handrail.HandlerContext;
import io.github.handrail.Result;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.stereotype.Component;

@Component
@PreAuthorize("hasAuthority('notes.delete')")
class DeleteNote extends BaseHandler<String, Void> {
  private final NoteStore store;
  private final History history;

  DeleteNote(NoteStore store, History history) {
    this.store = store;
    this.history = history;
  }

  @Override
  protected Result<Void> execute(String id, HandlerContext ctx) {
    history.record("deleted");
    store.delete(id);
    return Result.ok();
  }
}
