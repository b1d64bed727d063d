package notes;

import io.github.handrail.BaseHandler;
import io.github.handrail.HandlerContext;
import io.github.handrail.HandlerOptions;
import io.github.handrail.Receipt;
import io.github.handrail.Result;
import io.github.handrail.ScopeRequirement;
import jakarta.validation.constraints.NotBlank;
import org.springframework.stereotype.Component;

@Component
class CreateNote extends BaseHandler<CreateNote.Draft, CreateNote.Created> {
  record Draft(@NotBlank String title) {}

  record Created(String id) {}

  private final NoteStore store;
  private final History history;
  private final Announcer announcer;

  CreateNote(NoteStore store, History history, Announcer announcer) {
    this.store = store;
    this.history = history;
    this.announcer = announcer;
  }

  @Override
  protected HandlerOptions defaultOptions() {
    return HandlerOptions.mutation().withScopes(ScopeRequirement.anyOf("notes.write"));
  }

  @Override
  protected Result<Created> execute(Draft draft, HandlerContext ctx) {
    history.record("created");
    return Result.created(new Created(store.insert(draft.title())));
  }

  @Override
  protected void afterCommit(Receipt<Draft, Created> receipt, HandlerContext ctx) {
    announcer.announce(receipt.output().id());
  }
}
