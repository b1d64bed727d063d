package io.github.handrail.recipes;

import static java.util.concurrent.CompletableFuture.supplyAsync;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.CallOptions;
import io.github.handrail.Cancellation;
import io.github.handrail.Handler;
import io.github.handrail.HandlerOptions;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.Status;
import io.github.handrail.support.Database;
import io.github.handrail.support.Signal;
import io.github.handrail.support.TestHandler;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FutureTest extends Recipe {
  @AutoClose("shutdown")
  private final ExecutorService executor = Executors.newCachedThreadPool();

  @BeforeEach
  void start() {
    registry = Registry.builder().dataSource(open(Database.H2)).build();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theFutureHoldsTheTrueResult(boolean cancel) {
    var written = new Signal();
    var decided = new Signal();
    Handler<String, Void> signUp =
        TestHandler.<String, Void>of(
                "SignUp",
                (name, ctx) -> {
                  addUser(name, ctx);
                  written.fire();
                  decided.await();
                  return Result.ok();
                })
            .register(registry);
    RequestContext request = ADA;

    Cancellation cancellation = Cancellation.create();
    var call = CallOptions.defaults().withCancellation(cancellation);
    CompletableFuture<Result<Void>> future =
        supplyAsync(() -> signUp.handle("ada", request, call), executor);

    written.await();
    if (cancel) {
      cancellation.cancel();
    }
    decided.fire();
    assertThat(future.join().status()).isEqualTo(cancel ? Status.CANCELED : Status.OK);
    assertThat(committed()).hasSize(cancel ? 0 : 1);
  }

  @Test
  void callsThatANonTransactionalHandlerFansOutCommitAlone() {
    var signUp = TestHandler.of("SignUp", Recipe::addUser).register(registry);
    var fanOut =
        TestHandler.<List<String>, List<Status>>of(
                "FanOut",
                (names, ctx) -> {
                  var futures =
                      names.stream()
                          .map(name -> supplyAsync(() -> signUp.handle(name, ADA), executor))
                          .toList();
                  return Result.ok(futures.stream().map(future -> future.join().status()).toList());
                })
            .options(HandlerOptions.nonTransactional())
            .register(registry);

    assertThat(fanOut.handle(List.of("ada", "bob", "ada"), ADA).orElseThrow())
        .containsExactlyInAnyOrder(Status.OK, Status.OK, Status.CONFLICT);
    assertThat(committed()).containsExactly("ada", "bob");
  }

  @Test
  void anUnrelatedForkJoinTaskNeverJoinsTheTransactionOfAHandlerThatWaits() {
    var pool = new ForkJoinPool(1);
    var signUp = TestHandler.of("SignUp", Recipe::addUser).register(registry);
    var waits =
        TestHandler.<Void, Void>of(
                "Waits",
                (none, ctx) -> {
                  assertThat(signUp.handle("own", ADA).status()).isEqualTo(Status.OK);
                  // While it waits, a worker runs whatever is in its queue.
                  ForkJoinTask.helpQuiesce();
                  return Result.conflict();
                })
            .register(registry);

    Result<Void> unrelated =
        pool.submit(
                () -> {
                  var queued = supplyAsync(() -> signUp.handle("ada", ADA), pool);
                  assertThat(waits.handle(null, ADA).status()).isEqualTo(Status.CONFLICT);
                  return queued.join();
                })
            .join();
    pool.shutdown();

    assertThat(committed()).isEmpty();
    assertThat(failure(unrelated).message()).contains("fork-join");
  }
}
