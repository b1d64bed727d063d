package notes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.when;
import static org.springframework.security.test.web.servlet.request.SecurityMockMvcRequestPostProcessors.user;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.delete;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.status;

import io.github.handrail.BaseHandler;
import io.github.handrail.HandlerContext;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.Status;
import io.github.handrail.spring.AutoConfigureHandrail;
import io.github.handrail.testing.TestRegistry;
import jakarta.persistence.EntityManager;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.data.jpa.test.autoconfigure.DataJpaTest;
import org.springframework.boot.webmvc.test.autoconfigure.WebMvcTest;
import org.springframework.context.annotation.Import;
import org.springframework.test.context.ContextConfiguration;
import org.springframework.test.context.bean.override.mockito.MockitoBean;
import org.springframework.test.context.transaction.TestTransaction;
import org.springframework.test.web.servlet.MockMvc;

/** Handlers in Boot's test slices. */
class SlicesTest {
  private static final RequestContext WRITER =
      RequestContext.builder().scopes("notes.write").build();

  @Nested
  @DataJpaTest(showSql = false)
  @Import(FindNote.class)
  @ContextConfiguration(initializers = Database.Hsqldb.class)
  class WithNoSetUp {
    @Autowired FindNote findNote;
    @Autowired Notes notes;

    @Test
    void runsAnImportedHandlerInTheTestsTransaction() {
      Note note = notes.save(new Note("1", "a"));

      assertThat(findNote.handle("1", WRITER).orElseThrow()).isSameAs(note);
      assertThat(findNote.handle("2", WRITER).status()).isEqualTo(Status.NOT_FOUND);
      assertThat(TestTransaction.isActive()).isTrue();
    }

    @Test
    void refusesACommitThatIsSentThroughHibernate(
        @Autowired Registry registry, @Autowired EntityManager entities) {
      class Committing extends BaseHandler<Void, Integer> {
        @Override
        protected Result<Integer> execute(Void none, HandlerContext ctx) {
          return Result.ok(entities.createNativeQuery("commit").executeUpdate());
        }
      }

      assertThat(registry.register(new Committing()).handle(null, WRITER).toString())
          .contains("SQL that begins or ends a transaction");
    }
  }

  @Nested
  @DataJpaTest(showSql = false)
  @AutoConfigureHandrail
  @Import({CreateNote.class, JpaNoteStore.class, History.class, Announcer.class})
  @ContextConfiguration(initializers = Database.Hsqldb.class)
  class WithHeldHooks {
    @Autowired CreateNote createNote;
    @Autowired TestRegistry hooks;

    @RepeatedTest(2)
    void holdsEachHookAndPassesNoneToTheNextTest(RepetitionInfo run) {
      createNote
          .handle(new CreateNote.Draft("run " + run.getCurrentRepetition()), WRITER)
          .orElseThrow();
      TestTransaction.flagForCommit();
      TestTransaction.end();

      assertThat(hooks.runHooks()).hasSize(1);

      createNote
          .handle(new CreateNote.Draft("left " + run.getCurrentRepetition()), WRITER)
          .orElseThrow();
    }

    @Test
    void checksTheInput() {
      assertThat(createNote.handle(new CreateNote.Draft(" "), WRITER).status())
          .isEqualTo(Status.VALIDATION_FAILED);
    }
  }

  @Nested
  @WebMvcTest
  @Import(WebSecurity.class)
  @MockitoBean(
      types = {
        CreateNote.class,
        FindNote.class,
        NoteService.class,
        NoteImporter.class,
        Tagger.class
      })
  class WithMockedHandlers {
    @MockitoBean DeleteNote deleteNote;
    @Autowired MockMvc mvc;

    @Test
    void answersWithTheResultsStatus() throws Exception {
      when(deleteNote.handle(any(), any())).thenReturn(Result.conflict());

      mvc.perform(delete("/notes/1").with(user("ann"))).andExpect(status().isConflict());
    }
  }
}
