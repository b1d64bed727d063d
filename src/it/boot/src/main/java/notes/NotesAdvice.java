package notes;

import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;

/** Error handling from before the migration. */
@RestControllerAdvice
class NotesAdvice {
  @ExceptionHandler
  ResponseEntity<String> missing(NoSuchNoteException e) {
    return ResponseEntity.status(404).body("No such note");
  }

  @ExceptionHandler
  ResponseEntity<String> taken(DataIntegrityViolationException e) {
    return ResponseEntity.status(409).body("The title is taken");
  }

  @ExceptionHandler
  ResponseEntity<String> unexpected(RuntimeException e) {
    return ResponseEntity.status(500).body("Sorry");
  }
}
