package notes;

import io.github.handrail.CallOptions;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import java.util.List;
import java.util.Set;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

@RestController
class NotesController {
  private final CreateNote createNote;
  private final DeleteNote deleteNote;
  private final FindNote findNote;
  private final NoteService service;
  private final NoteImporter importer;
  private final Tagger tagger;

  NotesController(
      CreateNote createNote,
      DeleteNote deleteNote,
      FindNote findNote,
      NoteService service,
      NoteImporter importer,
      Tagger tagger) {
    this.createNote = createNote;
    this.deleteNote = deleteNote;
    this.findNote = findNote;
    this.service = service;
    this.importer = importer;
    this.tagger = tagger;
  }

  @PostMapping("/notes")
  Result<CreateNote.Created> create(
      @RequestBody CreateNote.Draft draft, RequestContext caller, CallOptions call) {
    return createNote.handle(draft, caller, call);
  }

  @DeleteMapping("/notes/{id}")
  Result<Void> delete(@PathVariable String id, RequestContext caller) {
    return deleteNote.handle(id, caller);
  }

  @PutMapping("/notes/{id}/tags/{tag}")
  Set<String> tag(@PathVariable String id, @PathVariable String tag, RequestContext caller) {
    return tagger.tag(findNote.handle(id, caller).orElseThrow(), tag);
  }

  @PutMapping("/notes/{id}/title")
  void rename(@PathVariable String id, @RequestBody String title) {
    service.rename(id, title);
  }

  @PostMapping("/imports")
  List<String> importAll(@RequestBody List<String> titles) {
    return importer.importAll(titles);
  }
}
