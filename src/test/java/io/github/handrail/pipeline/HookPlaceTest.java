package io.github.handrail.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.BaseHandler;
import io.github.handrail.Result;
import io.github.handrail.support.Signal;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A call that finds its lane full. */
class HookPlaceTest extends PipelineFixture {
  private final Semaphore mayFinish = new Semaphore(0);
  private final Signal running = new Signal();
  private final BaseHandler<String, String> handler =
      addNote()
          .options(hooks(1, 1))
          .afterCommit(
              (receipt, ctx) -> {
                running.fire();
                mayFinish.acquire();
              })
          .register(registry);

  @BeforeEach
  void fillTheLane() {
    handler.handle("running", USER).orElseThrow();
    running.await();
    handler.handle("waiting", USER).orElseThrow();
  }

  @AfterEach
  void releaseHooks() {
    mayFinish.release(1_000);
  }

  @Test
  void waitsItsFullTimeBeforeItIsRefused() {
    long start = System.nanoTime();

    assertThat(failure(handler.handle("refused", USER)).code()).isEqualTo("HOOKS_SATURATED");
    assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(100));
  }

  @Test
  void takesAPlaceThatComesFreeWhileItWaits() {
    // A slow machine can miss the 100 ms, so one success in many tries is enough.
    assertThat(IntStream.range(0, 50).anyMatch(this::commitsAfterWaiting)).isTrue();
  }

  private boolean commitsAfterWaiting(int attempt) {
    var result = new CompletableFuture<Result<String>>();
    var caller = new Thread(() -> result.complete(handler.handle("try " + attempt, USER)));
    caller.start();
    while (caller.getState() != Thread.State.TIMED_WAITING && !result.isDone()) {
      Thread.onSpinWait();
    }
    if (result.isDone()) {
      return false;
    }
    mayFinish.release();
    return result.join().isSuccess();
  }
}
