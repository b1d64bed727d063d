package notes;

import io.github.handrail.FailureMapper;
import io.github.handrail.Result;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

@Configuration
class NoteFailures {
  @Bean
  FailureMapper missingNotes() {
    return thrown ->
        thrown instanceof NoSuchNoteException ? Result.notFound("No such note.") : null;
  }
}
