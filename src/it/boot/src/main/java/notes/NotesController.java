package notes;

import io.github.handrail.CallOptions;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import java.util.Map;
import java.util.UUID;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RestController;

@RestController
class NotesController {
  /** Demo tokens. A real application builds the context from its authenticated principal. */
  private static final Map<String, RequestContext> CALLERS =
      Map.of(
          "Bearer writer", RequestContext.builder().userId("u1").scopes("notes.write").build(),
          "Bearer reader", RequestContext.builder().userId("u2").build());

  private final CreateNote createNote;

  NotesController(CreateNote createNote) {
    this.createNote = createNote;
  }

  @PostMapping("/notes")
  ResponseEntity<?> create(
      @RequestBody CreateNote.Draft draft,
      @RequestHeader("Authorization") String token,
      @RequestHeader(name = "Idempotency-Key", required = false) String key) {
    RequestContext caller = CALLERS.getOrDefault(token, RequestContext.anonymous());
    Result<UUID> result =
        createNote.handle(draft, caller, CallOptions.defaults().withIdempotencyKey(key));
    var response = ResponseEntity.status(result.status().http());
    return result.fold(
        id -> response.body(Map.of("id", id)),
        failure ->
            response.contentType(MediaType.APPLICATION_PROBLEM_JSON).body(failure.toProblem()));
  }
}
