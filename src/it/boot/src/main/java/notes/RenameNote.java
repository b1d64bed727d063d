package notes;

import io.github.handrail.BaseHandler;
import io.github.handrail.HandlerContext;
import io.github.handrail.Result;
import org.springframework.stereotype.Component;

@Component
class RenameNote extends BaseHandler<RenameNote.Change, Void> {
  record Change(String id, String title) {}

  private final NoteStore store;
  private final History history;

  RenameNote(NoteStore store, History history) {
    this.store = store;
    this.history = history;
  }

  @Override
  protected Result<Void> execute(Change change, HandlerContext ctx) {
    history.record("renamed");
    store.rename(change.id(), change.title());
    return Result.ok();
  }
}
