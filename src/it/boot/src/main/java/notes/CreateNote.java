package notes;

import io.github.handrail.BaseHandler;
import io.github.handrail.HandlerContext;
import io.github.handrail.HandlerOptions;
import io.github.handrail.Receipt;
import io.github.handrail.Result;
import io.github.handrail.ScopeRequirement;
import java.util.UUID;
import org.springframework.stereotype.Component;

@Component
class CreateNote extends BaseHandler<CreateNote.Draft, UUID> {
  record Draft(String title) {}

  private final Notes notes;
  private final Announcer announcer;

  CreateNote(Notes notes, Announcer announcer) {
    this.notes = notes;
    this.announcer = announcer;
  }

  @Override
  protected HandlerOptions defaultOptions() {
    return HandlerOptions.mutation().withScopes(ScopeRequirement.anyOf("notes.write"));
  }

  @Override
  protected Result<UUID> execute(Draft draft, HandlerContext ctx) {
    return Result.created(notes.save(new Note(draft.title())).id);
  }

  @Override
  protected void afterCommit(Receipt<Draft, UUID> receipt, HandlerContext ctx) {
    announcer.announce(receipt.output());
  }
}
