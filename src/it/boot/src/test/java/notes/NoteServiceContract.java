package notes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.handrail.spring.AutoConfigureHandrail;
import io.github.handrail.testing.TestRegistry;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Import;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.security.test.context.support.WithMockUser;
import org.springframework.test.context.transaction.TestTransaction;
import org.springframework.test.jdbc.JdbcTestUtils;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

/** The service's tests, which do not know its form. Each rolls back, unless it says otherwise. */
@AutoConfigureHandrail
@Transactional
@WithMockUser(authorities = {"notes.write", "notes.delete"})
@Import({
  OriginalNoteService.class, MigratedNoteService.class, CreateNote.class, RenameNote.class,
      DeleteNote.class,
  JpaNoteStore.class, JdbcNoteStore.class, NoteImporter.class, History.class, Announcer.class,
  MethodSecurity.class, NoteFailures.class
})
abstract class NoteServiceContract {
  @Autowired NoteService service;
  @Autowired NoteImporter importer;
  @Autowired JdbcTemplate jdbc;
  @Autowired TestRegistry hooks;

  private List<String> history() {
    return jdbc.queryForList("select event from history order by event", String.class);
  }

  private List<String> announced() {
    hooks.runHooks();
    return jdbc.queryForList("select note_id from announcement", String.class);
  }

  private void assertNothingIsLeft() {
    assertThat(service.titles()).isEmpty();
    assertThat(history()).isEmpty();
    assertThat(announced()).isEmpty();
  }

  @AfterEach
  void deleteWhatWasCommitted() {
    if (!TestTransaction.isActive()) {
      JdbcTestUtils.deleteFromTables(jdbc, "note", "history", "announcement");
    }
  }

  @Test
  void createsRenamesAndDeletes() {
    service.rename(service.create("draft"), "final");
    service.delete(service.create("scrap"));

    assertThat(service.titles()).containsExactly("final");
    assertThat(history()).containsExactly("created", "created", "deleted", "renamed");
  }

  @Test
  void leavesNothingWhenTheTestRollsBack() {
    service.create("a");

    TestTransaction.end();

    assertNothingIsLeft();
  }

  @Test
  void announcesANoteOnlyOnceItsCallerHasCommitted() {
    String id = service.create("a");
    assertThat(announced()).isEmpty();

    TestTransaction.flagForCommit();
    TestTransaction.end();

    assertThat(announced()).containsExactly(id);
  }

  @Test
  void throwsItsOwnExceptionForAMissingNote() {
    assertThatThrownBy(() -> service.rename("none", "a")).isInstanceOf(NoSuchNoteException.class);
  }

  @Test
  void refusesATitleThatIsTaken() {
    service.create("a");

    assertThatThrownBy(
            () -> {
              service.create("a");
              service.titles(); // JPA may put the insert off until here.
            })
        .isInstanceOf(DataIntegrityViolationException.class);
  }

  @Test
  @WithMockUser(authorities = "notes.write")
  void deniesADeleteWithoutTheAuthority() {
    String id = service.create("a");

    assertThatThrownBy(() -> service.delete(id)).isInstanceOf(AccessDeniedException.class);

    assertThat(service.titles()).containsExactly("a");
  }

  @Test
  @Transactional(propagation = Propagation.NOT_SUPPORTED)
  void commitsEachWriteOfACallerWithoutATransaction() {
    String id = service.create("a");

    assertThatThrownBy(() -> service.create("a"))
        .isInstanceOf(DataIntegrityViolationException.class);
    assertThatThrownBy(() -> service.delete("none")).isInstanceOf(NoSuchNoteException.class);

    assertThat(service.titles()).containsExactly("a");
    assertThat(history()).containsExactly("created");
    assertThat(announced()).containsExactly(id);
  }

  @Test
  @Transactional(propagation = Propagation.NOT_SUPPORTED)
  void commitsAnImportWhole() {
    List<String> ids = importer.importAll(List.of("a", "b"));

    assertThat(service.titles()).containsExactly("a", "b");
    assertThat(announced()).containsExactlyInAnyOrderElementsOf(ids);
  }

  @Test
  @Transactional(propagation = Propagation.NOT_SUPPORTED)
  void rollsAFailedImportBackWhole() {
    assertThatThrownBy(() -> importer.importAll(List.of("a", "b", "a")))
        .isInstanceOf(DataIntegrityViolationException.class);

    assertNothingIsLeft();
  }
}
