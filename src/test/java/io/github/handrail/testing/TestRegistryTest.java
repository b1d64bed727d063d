package io.github.handrail.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.handrail.Handler;
import io.github.handrail.HandlerContext;
import io.github.handrail.HandlerOptions;
import io.github.handrail.HookOptions;
import io.github.handrail.Interceptor;
import io.github.handrail.Receipt;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.ScopeRequirement;
import io.github.handrail.Status;
import io.github.handrail.support.Signal;
import io.github.handrail.support.Sql;
import io.github.handrail.support.TestHandler;
import java.io.IOException;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
@SuppressWarnings("CheckReturnValue") // Some calls are made only for their effects.
class TestRegistryTest {
  private static final RequestContext ANYONE = RequestContext.anonymous();

  @AutoClose private final TestRegistry test = TestRegistry.create();
  private final List<String> sent = new ArrayList<>();

  private TestHandler<String, Void> invite() {
    return TestHandler.<String, Void>of(
            "Invite", (name, ctx) -> name.isEmpty() ? Result.conflict() : Result.ok())
        .afterCommit((receipt, ctx) -> sent.add(receipt.input()));
  }

  @Test
  void runsThePipelineAndHoldsTheHook() {
    var scoped = HandlerOptions.mutation().withScopes(ScopeRequirement.anyOf("invite"));
    Handler<String, Void> handler = invite().options(scoped).register(test.registry());
    var member = RequestContext.builder().scopes("invite").build();

    assertThat(handler.handle("eve", ANYONE).status()).isEqualTo(Status.FORBIDDEN);
    assertThat(handler.handle("", member).status()).isEqualTo(Status.CONFLICT);
    assertThat(handler.handle("ada", member).status()).isEqualTo(Status.OK);
    assertThat(test.registry().awaitHooks(Duration.ofMillis(20))).isFalse();
    assertThat(sent).isEmpty();

    assertThat(test.runHooks()).extracting(Receipt::handler).containsExactly("Invite");
    assertThat(sent).containsExactly("ada");
    assertThat(test.runHooks()).isEmpty();
  }

  @Test
  void aLostHookNeverRunsAndLaterOnesRunInOrder() {
    var handler = invite().register(test.registry());
    handler.handle("lost", ANYONE);
    assertThat(test.loseHooks()).singleElement().extracting(Receipt::input).isEqualTo("lost");

    List<String> names = IntStream.range(0, 5000).mapToObj(i -> "n" + i).toList();
    names.forEach(name -> handler.handle(name, ANYONE));

    assertThat(test.runHooks()).hasSameSizeAs(names);
    assertThat(sent).isEqualTo(names);
  }

  @Test
  void aTransactionsHooksRunBeforeThoseOfALaterOne() {
    var inner = invite().register(test.registry());
    TestHandler.<String, Void>of(
            "Twice",
            (name, ctx) -> inner.handle(name, ANYONE).fold(v -> inner.handle("b", ANYONE), f -> f))
        .register(test.registry())
        .handle("a", ANYONE);
    inner.handle("c", ANYONE);

    test.runHooks();
    assertThat(sent).containsExactly("a", "b", "c");
  }

  @Test
  void onlyTheHooksOfNestedCallsThatStandAreHeld() {
    var serializable = HandlerOptions.mutation().withIsolation(Connection.TRANSACTION_SERIALIZABLE);
    var inner = invite().options(serializable).register(test.registry());
    var outer =
        TestHandler.<String, Void>of(
                "Outer",
                (name, ctx) -> {
                  inner.handle("", ANYONE);
                  inner.handle(name, ANYONE).orElseThrow();
                  return name.equals("undone") ? Result.conflict() : Result.ok();
                })
            .options(serializable)
            .register(test.registry());

    assertThat(outer.handle("undone", ANYONE).status()).isEqualTo(Status.CONFLICT);
    assertThat(outer.handle("kept", ANYONE).status()).isEqualTo(Status.OK);

    test.runHooks();
    assertThat(sent).containsExactly("kept");
  }

  @Test
  void runsTheHooksThatHooksCauseAwayFromTheCallersThreadLocals() {
    var local = new InheritableThreadLocal<String>();
    local.set("the caller's");
    var inner = invite().register(test.registry());
    TestHandler.<String, Void>of("Outer", (name, ctx) -> Result.ok())
        .afterCommit((receipt, ctx) -> inner.handle("saw " + local.get(), ANYONE))
        .register(test.registry())
        .handle("", ANYONE);

    assertThat(test.runHooks()).extracting(Receipt::handler).containsExactly("Outer", "Invite");
    assertThat(sent).containsExactly("saw null");
  }

  @Test
  void reportsEachThrowAfterAllHooksRan() {
    var handler =
        invite()
            .afterCommit(
                (receipt, ctx) -> {
                  throw new IOException(receipt.input());
                })
            .register(test.registry());
    handler.handle("first", ANYONE);
    handler.handle("second", ANYONE);

    assertThatThrownBy(test::runHooks)
        .isInstanceOf(AssertionError.class)
        .hasRootCauseMessage("first")
        .hasSuppressedException(new IOException("second"));
    assertThat(test.runHooks()).isEmpty();
  }

  @Test
  void heldHooksKeepTheirPlacesInTheLane() {
    var one = HandlerOptions.mutation().withHooks(HookOptions.defaults().withCapacity(1));
    var handler = invite().options(one).register(test.registry());

    assertThat(handler.handle("a", ANYONE).status()).isEqualTo(Status.OK);
    assertThat(handler.handle("b", ANYONE).status()).isEqualTo(Status.SERVICE_UNAVAILABLE);
    test.loseHooks();
    assertThat(handler.handle("c", ANYONE).status()).isEqualTo(Status.OK);
  }

  @Test
  void noInterceptorSeesALostHook() {
    var watching =
        new Interceptor() {
          @Override
          public Result<?> intercept(Invocation invocation) throws Exception {
            return invocation.proceed();
          }

          @Override
          public void aroundHook(Receipt<?, ?> receipt, HandlerContext ctx, Hook hook) {
            sent.add("around " + receipt.input());
          }
        };
    try (var own = TestRegistry.create(builder -> builder.interceptor(watching))) {
      var handler = own.register(invite().build());
      handler.handle("lost", ANYONE);
      own.loseHooks();
      handler.handle("run", ANYONE);
      own.runHooks();
    }

    assertThat(sent).containsExactly("around run");
  }

  @Test
  void closeLosesWhatIsHeldWithoutWaitingForTheGrace() {
    var own = TestRegistry.create(builder -> builder.shutdownGrace(Duration.ofDays(1)));
    var handler = own.register(invite().build());
    handler.handle("held", ANYONE);

    own.close();

    assertThat(sent).isEmpty();
    assertThat(handler.handle("late", ANYONE).status()).isEqualTo(Status.SERVICE_UNAVAILABLE);
  }

  @Test
  void anInterruptReachesAHookThatHangs() {
    Thread caller = Thread.currentThread();
    invite()
        .afterCommit(
            (receipt, ctx) -> {
              while (caller.getState() != Thread.State.WAITING) {
                Thread.onSpinWait();
              }
              caller.interrupt();
              new Signal().await();
            })
        .register(test.registry())
        .handle("ada", ANYONE);

    assertThatThrownBy(test::runHooks).hasRootCauseInstanceOf(InterruptedException.class);
    assertThat(Thread.interrupted()).isTrue();
  }

  @Test
  void sqlFailsTheCallAndSaysWhatToDo() {
    Result<Integer> result =
        TestHandler.<String, Integer>of(
                "Write", (sql, ctx) -> Result.ok(Sql.update(ctx.connection(), sql)))
            .register(test.registry())
            .handle("delete from users", ANYONE);

    assertThat(result.status()).isEqualTo(Status.UNHANDLED_EXCEPTION);
    assertThat(((Result.Failure<?>) result).message()).contains("builder.dataSource(pool)");
  }
}
