package notes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.delete;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.post;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.put;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.content;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.header;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.jsonPath;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.status;

import io.github.handrail.BaseHandler;
import io.github.handrail.HandlerContext;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.spring.AutoConfigureHandrail;
import io.github.handrail.testing.TestRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.tracing.Tracer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.webmvc.test.autoconfigure.AutoConfigureMockMvc;
import org.springframework.security.test.context.support.WithMockUser;
import org.springframework.test.context.ContextConfiguration;
import org.springframework.test.context.transaction.AfterTransaction;
import org.springframework.test.web.servlet.MockMvc;
import org.springframework.test.web.servlet.RequestBuilder;
import org.springframework.test.web.servlet.ResultActions;
import org.springframework.test.web.servlet.request.MockHttpServletRequestBuilder;
import org.springframework.transaction.annotation.Transactional;

/** The whole application through MockMvc, in a transaction that each test rolls back. */
@SpringBootTest
@AutoConfigureMockMvc
@AutoConfigureHandrail
@Transactional
@WithMockUser(authorities = "notes.write")
@ContextConfiguration(initializers = Database.PostgreSql.class)
class NotesControllerTest {
  @Autowired MockMvc mvc;
  @Autowired Notes notes;
  @Autowired TestRegistry hooks;

  private static MockHttpServletRequestBuilder create(String title) {
    return post("/notes").contentType("application/json").content("{\"title\": \"" + title + "\"}");
  }

  private ResultActions expectProblem(RequestBuilder request, int status, String code)
      throws Exception {
    return mvc.perform(request)
        .andExpect(status().is(status))
        .andExpect(content().contentType("application/problem+json"))
        .andExpect(jsonPath("$.code").value(code));
  }

  @AfterTransaction
  void leavesNothingBehind() {
    assertThat(notes.count()).isZero();
    assertThat(hooks.runHooks()).isEmpty();
  }

  @Test
  void createsOneNoteForARepeatedKey() throws Exception {
    RequestBuilder request = create("a").header("Idempotency-Key", "k");
    String first =
        mvc.perform(request)
            .andExpect(status().isCreated())
            .andReturn()
            .getResponse()
            .getContentAsString();

    mvc.perform(request).andExpect(status().isCreated()).andExpect(content().string(first));
    mvc.perform(create("a").header("Idempotency-Key", "\"k\""))
        .andExpect(header().string("Idempotent-Replayed", "true"));

    assertThat(notes.findAll()).singleElement().matches(note -> first.contains(note.id));
  }

  @Test
  @WithMockUser
  void deniesACallerWithoutTheScope() throws Exception {
    expectProblem(create("a"), 403, "FORBIDDEN");
  }

  @Test
  void deniesWhatPreAuthorizeDenies() throws Exception {
    expectProblem(delete("/notes/1"), 403, "FORBIDDEN");
  }

  @Test
  void pointsAtAnInvalidInput() throws Exception {
    expectProblem(create(" "), 400, "VALIDATION_FAILED")
        .andExpect(jsonPath("$.errors[0].pointer").value("/title"));
  }

  @Test
  void pointsAtAnEntityThatIsInvalidAtTheFlush() throws Exception {
    expectProblem(create("a".repeat(41)), 400, "VALIDATION_FAILED")
        .andExpect(jsonPath("$.errors[0].pointer").value("/title"));
  }

  @Test
  @WithMockUser(authorities = "notes.delete")
  void answersTheApplicationsExceptionAsItsMapperSays() throws Exception {
    expectProblem(delete("/notes/1"), 404, "NOT_FOUND")
        .andExpect(jsonPath("$.detail").value("No such note."));
  }

  @Test
  void answersAThrownFailureDespiteACatchAll() throws Exception {
    expectProblem(put("/notes/1/tags/red"), 404, "NOT_FOUND");
  }

  @Test
  void showsRethrownExceptionsToTheExistingAdvice() throws Exception {
    mvc.perform(put("/notes/1/title").content("b"))
        .andExpect(status().isNotFound())
        .andExpect(content().string("No such note"));
    mvc.perform(post("/imports").contentType("application/json").content("[\"a\", \"a\"]"))
        .andExpect(status().isConflict())
        .andExpect(content().string("The title is taken"));
  }

  @Test
  void makesAnObservationInAHandlerTheHandlersChild(
      @Autowired ObservationRegistry observations, @Autowired Tracer tracer) {
    List<io.micrometer.tracing.TraceContext> spans = new ArrayList<>();
    Runnable note = () -> spans.add(tracer.currentSpan().context());
    var handler =
        hooks.register(
            new BaseHandler<Void, Void>() {
              @Override
              protected String name() {
                return "observed";
              }

              @Override
              protected Result<Void> execute(Void none, HandlerContext ctx) {
                note.run();
                Observation.createNotStarted("inner", observations).observe(note);
                return Result.ok();
              }
            });

    Result<Void> result =
        Observation.createNotStarted("request", observations)
            .observe(
                () -> {
                  note.run();
                  return handler.handle(null, RequestContext.anonymous());
                });

    assertThat(spans.get(1).parentId()).isEqualTo(spans.get(0).spanId());
    assertThat(spans.get(2).parentId()).isEqualTo(spans.get(1).spanId());
    assertThat(result.traceId()).isEqualTo(spans.get(0).traceId());
  }
}
