package io.github.handrail.pipeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.handrail.BaseHandler;
import io.github.handrail.Dispatchable;
import io.github.handrail.HandlerContext;
import io.github.handrail.HandlerKind;
import io.github.handrail.HandlerOptions;
import io.github.handrail.MisuseException;
import io.github.handrail.Operation;
import io.github.handrail.Receipt;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.ScopeRequirement;
import io.github.handrail.support.TestHandler;
import java.lang.reflect.Method;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Flow;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.Test;
import org.springframework.aop.framework.ProxyFactory;

class RegistrationTest extends PipelineFixture {
  record Note(String text) implements Dispatchable<String> {}

  sealed interface Shape extends Dispatchable<String> {}

  record Circle() implements Shape {}

  record Square() implements Shape {}

  abstract static class Generic<A extends Dispatchable<String>> extends BaseHandler<A, String> {
    @Override
    protected Result<String> execute(A input, HandlerContext ctx) throws SQLException {
      return insert(name(), ctx);
    }
  }

  static class WriteNote extends Generic<Note> {}

  static class AlsoWriteNote extends Generic<Note> {}

  static class AnyShape extends Generic<Shape> {}

  static class OnlySquare extends Generic<Square> {}

  static class Hooked extends WriteNote {
    final Queue<String> receipts = new ConcurrentLinkedQueue<>();

    @Override
    protected void afterCommit(Receipt<Note, String> receipt, HandlerContext ctx) {
      receipts.add(receipt.output());
    }
  }

  static class ReadNote extends BaseHandler<String, String> {
    @Override
    protected HandlerOptions defaultOptions() {
      return HandlerOptions.query();
    }

    @Override
    protected Result<String> execute(String input, HandlerContext ctx) {
      return Result.ok(input);
    }
  }

  static class Async extends BaseHandler<String, CompletableFuture<String>> {
    @Override
    protected Result<CompletableFuture<String>> execute(String input, HandlerContext ctx) {
      return Result.ok(new CompletableFuture<>());
    }
  }

  private static void assertMisuse(Runnable action, String... words) {
    assertThatThrownBy(action::run)
        .isInstanceOf(MisuseException.class)
        .hasMessageContainingAll(words);
  }

  @Test
  void dispatchFindsAHandlerThroughItsGenericBaseClass() {
    registry.register(new WriteNote());

    assertThat(registry.dispatch(new Note("a"), USER).orElseThrow()).isEqualTo("WriteNote");
  }

  @Test
  void dispatchPrefersTheMostSpecificInputTypeEvenIfItCameLater() {
    registry.register(new AnyShape());
    assertThat(registry.dispatch(new Square(), USER).orElseThrow()).isEqualTo("AnyShape");

    registry.register(new OnlySquare());
    assertThat(registry.dispatch(new Square(), USER).orElseThrow()).isEqualTo("OnlySquare");
  }

  @Test
  void aClassProxyIsRegisteredAndCalledLikeItsTarget() {
    var target = new Hooked();
    List<String> advised = new CopyOnWriteArrayList<>();
    Hooked proxy = registry.register(proxy(target, advised));

    assertThat(proxy.handle(new Note("a"), USER).orElseThrow()).isEqualTo("Hooked");
    awaitHooks(registry);

    assertThat(target.receipts).containsExactly("Hooked");
    assertThat(advised).contains("execute", "afterCommit");
  }

  @Test
  void aProxyDoesNotMakeAQueryLookAsIfItHadAHook() {
    ReadNote proxy = registry.register(proxy(new ReadNote(), new ArrayList<>()));

    assertThat(proxy.handle("a", USER).orElseThrow()).isEqualTo("a");
  }

  @SuppressWarnings("unchecked")
  private static <T> T proxy(T target, List<String> advised) {
    var factory = new ProxyFactory(target);
    factory.setProxyTargetClass(true);
    factory.addAdvice(
        (MethodInterceptor)
            invocation -> {
              Method method = invocation.getMethod();
              advised.add(method.getName());
              return invocation.proceed();
            });
    return (T) factory.getProxy();
  }

  @Test
  void refusesADuplicateNameAndKeepsTheFirstHandler() {
    BaseHandler<String, String> first = addNote().register(registry);

    assertMisuse(() -> addNote().register(registry), "AddNote", "Override name()");
    assertThat(first.handle("a", USER).isSuccess()).isTrue();
  }

  @Test
  void refusesASecondHandlerForOneDispatchableType() {
    registry.register(new WriteNote());

    assertMisuse(
        () -> registry.register(new AlsoWriteNote()), "WriteNote", "input type of its own");
  }

  @Test
  void refusesAHandlerThatBelongsToAnotherRegistry() {
    WriteNote handler = registry.register(new WriteNote());

    assertMisuse(() -> open(builder()).register(handler), "already registered", "new one");
  }

  @Test
  @SuppressWarnings("CheckReturnValue") // Called for its effects.
  void refusesACallBeforeRegistration() {
    assertMisuse(() -> new WriteNote().handle(new Note("a"), USER), "Registry.register");
    assertMisuse(() -> registry.dispatch(new Circle(), USER), "No handler takes", "Circle");
  }

  @Test
  void refusesAMutationWithoutADataSourceButRunsNestedQueries() {
    Registry bare = open(Registry.builder());
    ReadNote inner = bare.register(new ReadNote());
    var outer =
        TestHandler.<String, String>of("Outer", (text, ctx) -> inner.handle(text, ctx.request()))
            .options(HandlerOptions.query())
            .register(bare);

    assertMisuse(() -> addNote().register(bare), "Registry.Builder.dataSource");
    assertThat(outer.handle("a", USER).orElseThrow()).isEqualTo("a");
    assertThat(
            failure(addNote().options(HandlerOptions.query()).register(bare).handle("a", USER))
                .message())
        .contains("Registry.Builder.dataSource");
  }

  @Test
  void refusesAHookOnAnythingButAMutation() {
    for (HandlerOptions kind : List.of(HandlerOptions.query(), HandlerOptions.nonTransactional())) {
      var handler = addNote().options(kind).afterCommit((receipt, ctx) -> {});
      assertMisuse(() -> handler.register(registry), "afterCommit", "HandlerOptions.mutation()");
    }
  }

  @Test
  void refusesANameThatIsMissingOrCouldForgeALogLine() {
    assertMisuse(() -> registry.register(new WriteNote() {}), "Override name()");
    assertMisuse(
        () -> TestHandler.of("a\nb", PipelineFixture::insert).register(registry),
        "control characters");
  }

  @Test
  void refusesARequiredKeyWhileIdempotencyIsOff() {
    var handler = addNote().options(HandlerOptions.mutation().withIdempotencyKeyRequired(true));

    assertMisuse(() -> handler.register(registry), "Registry.Builder.idempotency");
  }

  @Test
  void refusesAFutureAsOutputAtRegistrationWhereTheTypeShowsIt() {
    assertMisuse(() -> registry.register(new Async()), "future", "afterCommit");
  }

  @Test
  void rollsBackAFutureOrPublisherThatTheTypeHid() {
    Flow.Publisher<String> publisher = subscriber -> {};
    var handler =
        TestHandler.<Object, Object>of(
                "Hides", (output, ctx) -> insert("a", ctx).map(text -> output))
            .register(registry);

    for (Object output : List.of(new CompletableFuture<>(), publisher)) {
      assertThat(failure(handler.handle(output, USER)).message()).contains("future or publisher");
    }
    assertThat(notes()).isEmpty();
  }

  @Test
  void rollsBackANullResultAndSaysWhatToReturn() {
    var handler =
        TestHandler.<String, String>of(
                "Null", (text, ctx) -> insert(text, ctx).fold(v -> null, f -> f))
            .register(registry);

    Result.Failure<String> failure = failure(handler.handle("a", USER));

    assertThat(failure.message()).contains("execute returned null", "Result.ok()");
    assertThat(logs.text()).contains("execute returned null");
    assertThat(failure.toProblem()).containsEntry("detail", "The call failed unexpectedly.");
    assertThat(notes()).isEmpty();
  }

  @Test
  void refusesRegistryWideKindScopesAndJsonDispatch() {
    for (HandlerOptions options :
        List.of(
            HandlerOptions.query(),
            HandlerOptions.defaults().withScopes(ScopeRequirement.anyOf("a")),
            HandlerOptions.defaults().withJsonDispatch(true))) {
      assertMisuse(() -> Registry.builder().defaults(options), "set on each handler");
    }
  }

  @Test
  void refusesToRegisterAfterClose() {
    registry.close();

    assertMisuse(() -> addNote().register(registry), "closed");
  }

  static class CountNote extends BaseHandler<Note, Integer> {
    @Override
    protected Result<Integer> execute(Note note, HandlerContext ctx) {
      return Result.ok(note.text().length());
    }
  }

  @Test
  void refusesAHandlerWhoseOutputIsNotWhatItsInputPromises() {
    assertThatThrownBy(() -> registry.register(new CountNote()))
        .isInstanceOf(MisuseException.class)
        .hasMessageContainingAll("returns java.lang.Integer", "Dispatchable<java.lang.String>");
  }

  static class GuardedNote extends WriteNote {
    private final ScopeRequirement scopes;

    GuardedNote(ScopeRequirement scopes) {
      this.scopes = scopes;
    }

    @Override
    protected HandlerOptions defaultOptions() {
      return HandlerOptions.mutation().withScopes(scopes);
    }
  }

  @Test
  void listsItsOperationsByName() {
    ScopeRequirement scopes = ScopeRequirement.allOf("a", "b");
    registry.register(new GuardedNote(scopes));
    registry.register(new AnyShape());

    assertThat(registry.operations())
        .containsExactly(
            new Operation(
                "AnyShape",
                HandlerKind.MUTATION,
                Optional.empty(),
                Shape.class,
                String.class,
                false,
                false),
            new Operation(
                "GuardedNote",
                HandlerKind.MUTATION,
                Optional.of(scopes),
                Note.class,
                String.class,
                false,
                false));
    assertThat(scopes.clauses()).containsExactly(List.of("a"), List.of("b"));
  }

  @Test
  void aRegistryThatRequiresScopesTakesOnlyHandlersThatDeclareThem() {
    Registry strict = open(builder().requireScopes(true));

    assertThatThrownBy(() -> strict.register(new WriteNote()))
        .hasMessageContaining("WriteNote declares no scopes");
    var open = strict.register(new GuardedNote(ScopeRequirement.none()));
    assertThat(open.handle(new Note("a"), RequestContext.anonymous()).isSuccess()).isTrue();
  }
}
