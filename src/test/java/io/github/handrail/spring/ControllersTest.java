package io.github.handrail.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.asyncDispatch;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import io.github.handrail.FailureException;
import io.github.handrail.HandlerOptions;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.support.TestHandler;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.mock.web.MockHttpServletResponse;
import org.springframework.security.access.hierarchicalroles.RoleHierarchy;
import org.springframework.security.access.hierarchicalroles.RoleHierarchyImpl;
import org.springframework.security.authentication.AnonymousAuthenticationToken;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.test.web.servlet.MockMvc;
import org.springframework.test.web.servlet.MvcResult;
import org.springframework.test.web.servlet.RequestBuilder;
import org.springframework.test.web.servlet.setup.MockMvcBuilders;
import org.springframework.web.ErrorResponseException;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.servlet.config.annotation.EnableWebMvc;

/** A controller takes a request and options, and answers with a result. */
class ControllersTest {
  @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
  interface Shape {}

  @JsonTypeName("dot")
  record Dot(int size) implements Shape {}

  @RestController
  static class Endpoints {
    @Autowired Registry registry;

    @GetMapping("/who")
    Result<List<String>> who(RequestContext request) {
      return Result.ok(
          Stream.concat(request.userId().stream(), request.scopes().stream().sorted()).toList());
    }

    @GetMapping("/shapes")
    Result<List<Shape>> shapes() {
      return Result.created(List.of(new Dot(1)));
    }

    @GetMapping("/nothing")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    Result<Void> nothing() {
      return Result.ok();
    }

    @GetMapping("/located")
    Result<ResponseEntity<Void>> located() {
      return Result.ok(7).map(id -> ResponseEntity.created(URI.create("/" + id)).build());
    }

    @GetMapping("/returned")
    Result<String> returned() {
      return Result.forbidden();
    }

    @GetMapping("/wrapped")
    ResponseEntity<Result<String>> wrapped() {
      return ResponseEntity.ok(returned());
    }

    @GetMapping("/thrown")
    String thrown() {
      return returned().orElseThrow();
    }

    @GetMapping("/advised")
    String advised() {
      throw new UnsupportedOperationException();
    }

    @GetMapping("/later")
    CompletableFuture<Result<String>> later() {
      return CompletableFuture.completedFuture(returned());
    }

    @GetMapping("/gone")
    Result<Void> gone(RequestContext request) {
      var gone = new ErrorResponseException(HttpStatus.GONE);
      gone.getHeaders().add("Link", "</new>");
      return TestHandler.<Void, Void>of(
              "gone",
              (none, ctx) -> {
                throw gone;
              })
          .options(HandlerOptions.nonTransactional())
          .register(registry)
          .handle(null, request);
    }

    @GetMapping("/untyped")
    Object untyped() {
      return Result.ok();
    }
  }

  @RestControllerAdvice
  static class CatchAll {
    @ExceptionHandler
    ResponseEntity<String> anything(Exception e) {
      return ResponseEntity.internalServerError().body("oops");
    }

    @ExceptionHandler
    Result<Void> unsupported(UnsupportedOperationException e) {
      return Result.forbidden();
    }
  }

  @EnableWebMvc
  static class Mvc {}

  private final WebApplicationContextRunner app =
      new WebApplicationContextRunner()
          .withConfiguration(
              AutoConfigurations.of(
                  HandrailAutoConfiguration.class, HandrailWebAutoConfiguration.class))
          .withUserConfiguration(Mvc.class, Endpoints.class, CatchAll.class);
  private MockHttpServletResponse response;

  private MockHttpServletResponse send(WebApplicationContextRunner runner, RequestBuilder request) {
    runner.run(
        context -> {
          MockMvc mvc = MockMvcBuilders.webAppContextSetup(context).build();
          MvcResult result = mvc.perform(request).andReturn();
          boolean later = result.getRequest().isAsyncStarted();
          response =
              (later ? mvc.perform(asyncDispatch(result)).andReturn() : result).getResponse();
        });
    return response;
  }

  @AfterEach
  void signOut() {
    SecurityContextHolder.clearContext();
  }

  @ParameterizedTest
  @ValueSource(strings = {"/returned", "/wrapped", "/thrown", "/advised", "/later"})
  void answersAFailureWithItsProblemWhateverTheClientAccepts(String path) throws Exception {
    assertThat(send(app, get(path).accept("text/csv")).getStatus()).isEqualTo(403);
    assertThat(response.getContentType()).isEqualTo("application/problem+json");
    assertThat(response.getContentAsString()).contains("\"code\":\"FORBIDDEN\"");
  }

  @Test
  void answersASuccessWithItsStatusAndValue() throws Exception {
    assertThat(send(app, get("/shapes").accept("application/json")).getStatus()).isEqualTo(201);
    assertThat(response.getContentAsString()).isEqualTo("[{\"@type\":\"dot\",\"size\":1}]");
    assertThat(send(app, get("/nothing")).getStatus()).isEqualTo(204);
    assertThat(response.getContentAsString()).isEmpty();
    assertThat(send(app, get("/untyped")).getStatus()).isEqualTo(200);
    assertThat(send(app, get("/located")).getHeader("Location")).isEqualTo("/7");
  }

  @Test
  void keepsTheExactStatusAndHeadersThatAnExceptionAskedFor() throws Exception {
    assertThat(send(app, get("/gone")).getStatus()).isEqualTo(410);
    assertThat(response.getHeader("Link")).isEqualTo("</new>");
    assertThat(response.getContentAsString()).contains("\"status\":410");
  }

  @RestControllerAdvice
  @Order(0)
  static class OwnFormat {
    @ExceptionHandler
    ResponseEntity<String> failure(FailureException e) {
      return ResponseEntity.badRequest().body(e.failure().code());
    }
  }

  @Test
  void givesWayToAdviceThatNamesTheException() throws Exception {
    assertThat(
            send(app.withUserConfiguration(OwnFormat.class), get("/thrown")).getContentAsString())
        .isEqualTo("FORBIDDEN");
  }

  @Test
  void leavesControllersAloneWhenSwitchedOff() {
    assertThat(
            send(app.withPropertyValues("handrail.web.results=false"), get("/thrown")).getStatus())
        .isEqualTo(500);
    assertThat(
            send(app.withPropertyValues("handrail.web.parameters=false"), get("/who")).getStatus())
        .isEqualTo(500);
  }

  private String who(WebApplicationContextRunner runner, Authentication user) throws Exception {
    SecurityContextHolder.getContext().setAuthentication(user);
    return send(runner, get("/who").accept("application/json")).getContentAsString();
  }

  @Test
  void buildsTheRequestFromTheSignedInUser() throws Exception {
    var ann = new TestingAuthenticationToken("ann", "", "ROLE_A", "SCOPE_b");
    var roles =
        app.withBean(RoleHierarchy.class, () -> RoleHierarchyImpl.fromHierarchy("ROLE_A > ROLE_C"));

    assertThat(who(app, ann)).isEqualTo("[\"ann\",\"ROLE_A\",\"SCOPE_b\"]");
    assertThat(who(roles, ann)).contains("ROLE_C");
    assertThat(who(app, new AnonymousAuthenticationToken("k", "guest", ann.getAuthorities())))
        .isEqualTo("[]");
    ann.setAuthenticated(false);
    assertThat(who(app, ann)).isEqualTo("[]");
  }

  @Test
  void letsABeanReplaceTheMapping() throws Exception {
    assertThat(
            who(app.withBean(RequestContextProvider.class, () -> () -> Application.REQUEST), null))
        .isEqualTo("[\"u1\"]");
  }
}
