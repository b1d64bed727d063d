package io.github.handrail.pipeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.handrail.BaseHandler;
import io.github.handrail.CallOptions;
import io.github.handrail.HandlerContext;
import io.github.handrail.HandlerOptions;
import io.github.handrail.HookOptions;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.ScopeRequirement;
import io.github.handrail.Status;
import io.github.handrail.support.TestHandler;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

@SuppressWarnings("CheckReturnValue") // Some calls are made only for their effects.
class OptionsTest extends PipelineFixture {
  private static RequestContext granted(String... scopes) {
    return RequestContext.builder().scopes(scopes).build();
  }

  private BaseHandler<String, String> requiring(ScopeRequirement scopes) {
    return addNote().options(HandlerOptions.mutation().withScopes(scopes)).register(registry);
  }

  private static TestHandler<Void, Long> hoursLeft(String name, HandlerOptions options) {
    return TestHandler.<Void, Long>of(
            name, (none, ctx) -> Result.ok(ctx.remaining().map(Duration::toHours).orElse(-1L)))
        .options(options);
  }

  @Test
  void anyOfNeedsOneExactMatch() {
    var handler = requiring(ScopeRequirement.anyOf("a.write", "b"));

    assertThat(handler.handle("1", granted("A.write", "a", "a.*", "*")).status())
        .isEqualTo(Status.FORBIDDEN);
    assertThat(handler.handle("2", RequestContext.anonymous()).status())
        .isEqualTo(Status.FORBIDDEN);
    assertThat(handler.handle("3", granted("b")).status()).isEqualTo(Status.OK);
    assertThat(notes()).containsExactly("3");
  }

  @Test
  void allOfNeedsEveryScope() {
    var handler = requiring(ScopeRequirement.allOf("a", "b"));

    handler.handle("1", granted("a"));
    handler.handle("2", granted("b"));
    handler.handle("3", granted("b", "a", "a"));

    assertThat(notes()).containsExactly("3");
  }

  @Test
  void aCallAddsScopesButCannotRemoveItsHandlers() {
    var handler = requiring(ScopeRequirement.anyOf("a"));
    CallOptions alsoB = CallOptions.defaults().withScopes(ScopeRequirement.anyOf("b"));

    handler.handle("1", granted("a"), alsoB);
    handler.handle("2", granted("b"), alsoB);
    handler.handle("3", granted("a", "b"), alsoB);

    assertThat(notes()).containsExactly("3");
  }

  @Test
  void refusesAnEmptyScopeSetWhenItIsBuilt() {
    assertThatThrownBy(ScopeRequirement::anyOf).hasMessageContaining("name a scope");
    assertThatThrownBy(ScopeRequirement::allOf).hasMessageContaining("name a scope");
    assertThatThrownBy(() -> ScopeRequirement.anyOf("a", " ")).hasMessageContaining("blank");
  }

  @Test
  void takesEachOptionFromTheCallThenTheHandlerThenTheRegistry() {
    Registry timed =
        open(builder().defaults(HandlerOptions.defaults().withTimeout(Duration.ofMinutes(90))));
    var inherits =
        hoursLeft("Inherits", HandlerOptions.mutation().withLogInput(true)).register(timed);
    var own =
        hoursLeft("Own", HandlerOptions.mutation().withTimeout(Duration.ofMinutes(150)))
            .register(timed);
    CallOptions other = CallOptions.defaults().withLogInput(false);

    assertThat(inherits.handle(null, USER).orElseThrow()).isEqualTo(1);
    assertThat(own.handle(null, USER, other).orElseThrow()).isEqualTo(2);
    assertThat(own.handle(null, USER, other.withTimeout(Duration.ofMinutes(210))).orElseThrow())
        .isEqualTo(3);
  }

  @Test
  void hasNoTimeoutByDefaultAndSurvivesAnEnormousOne() {
    var handler = hoursLeft("Left", HandlerOptions.defaults()).register(registry);
    CallOptions forever = CallOptions.defaults().withTimeout(Duration.ofSeconds(Long.MAX_VALUE));

    assertThat(handler.handle(null, USER).orElseThrow()).isEqualTo(-1);
    assertThat(handler.handle(null, USER, forever).orElseThrow()).isGreaterThan(100_000);
  }

  @Test
  void aDeadlineThatHasPassedFailsBeforeTheHandlerRuns() {
    CallOptions late = CallOptions.defaults().withTimeout(Duration.ofSeconds(-1));
    var handler = throwing(new IllegalStateException()).register(registry);

    assertThat(failure(handler.handle("a", USER, late)).code()).isEqualTo("DEADLINE_EXCEEDED");
  }

  @Test
  void refusesValuesThatMakeNoSense() {
    HandlerOptions options = HandlerOptions.defaults();

    assertThatThrownBy(() -> options.withTimeout(Duration.ZERO)).hasMessageContaining("timeout");
    assertThatThrownBy(() -> options.withSlowThreshold(Duration.ofNanos(-1)))
        .hasMessageContaining("negative");
    assertThatThrownBy(() -> options.withIsolation(3))
        .hasMessageContaining("TRANSACTION_SERIALIZABLE");
    assertThatThrownBy(() -> options.withConflictRetries(-1)).hasMessageContaining("at least 0");
    assertThatThrownBy(() -> HookOptions.defaults().withCapacity(0))
        .hasMessageContaining("at least 1");
    assertThatThrownBy(() -> RequestContext.builder().userId(" ")).hasMessageContaining("userId");
  }

  @Test
  void envAndAttributesReachTheHandlerAndItsHook() {
    Registry withEnv = open(builder().env(String.class, "env"));
    RequestContext request = RequestContext.builder().attribute(Integer.class, 7).build();
    Function<HandlerContext, String> read =
        ctx -> ctx.env(String.class) + ctx.request().attribute(Integer.class).orElseThrow();
    var inHook = new AtomicReference<String>();
    var handler =
        TestHandler.<Void, String>of("Env", (none, ctx) -> Result.ok(read.apply(ctx)))
            .afterCommit((receipt, ctx) -> inHook.set(read.apply(ctx)))
            .register(withEnv);

    assertThat(handler.handle(null, request).orElseThrow()).isEqualTo("env7");
    awaitHooks(withEnv);
    assertThat(inHook).hasValue("env7");
  }

  @Test
  void aMissingOrDoubledEnvValueSaysWhatToDo() {
    var handler =
        TestHandler.<Void, UUID>of("Env", (none, ctx) -> Result.ok(ctx.env(UUID.class)))
            .register(registry);

    assertThat(failure(handler.handle(null, USER)).message())
        .contains("UUID", "Registry.Builder.env");
    assertThatThrownBy(() -> builder().env(String.class, "a").env(String.class, "b"))
        .hasMessageContaining("type of its own");
  }
}
