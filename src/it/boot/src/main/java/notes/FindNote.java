package notes;

import io.github.handrail.BaseHandler;
import io.github.handrail.HandlerContext;
import io.github.handrail.HandlerOptions;
import io.github.handrail.Result;
import jakarta.persistence.EntityNotFoundException;
import org.springframework.stereotype.Component;

/** A read that was migrated. Under open-in-view, its entity stays attached for the request. */
@Component
class FindNote extends BaseHandler<String, Note> {
  private final Notes notes;

  FindNote(Notes notes) {
    this.notes = notes;
  }

  @Override
  protected HandlerOptions defaultOptions() {
    return HandlerOptions.query();
  }

  @Override
  protected Result<Note> execute(String id, HandlerContext ctx) {
    return Result.ok(notes.findById(id).orElseThrow(EntityNotFoundException::new));
  }
}
