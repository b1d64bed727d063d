package io.github.handrail.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.BaseHandler;
import io.github.handrail.CallOptions;
import io.github.handrail.Handler;
import io.github.handrail.IdempotencyOptions;
import io.github.handrail.Registry;
import io.github.handrail.Result;
import io.github.handrail.support.Faults;
import io.github.handrail.support.Signal;
import io.github.handrail.support.TestHandler;
import java.sql.SQLException;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Which calls take a place in a lane. */
class ReservationTest extends PipelineFixture {
  private final Faults jdbc = new Faults();
  private final Registry keyed =
      open(
          builder()
              .dataSource(jdbc.wrap(pool))
              .idempotency(IdempotencyOptions.defaults().withCreateTable(true)));
  private final Signal running = new Signal();
  private final Signal release = new Signal();
  private final Queue<String> hooked = new ConcurrentLinkedQueue<>();

  @AfterEach
  void releaseHooks() {
    release.fire();
  }

  private BaseHandler<String, String> register(TestHandler<String, String> handler, int capacity) {
    return handler
        .options(hooks(capacity, 1).withConflictRetries(1))
        .afterCommit(
            (receipt, ctx) -> {
              running.fire();
              release.await();
              hooked.add(receipt.input());
            })
        .register(keyed);
  }

  private BaseHandler<String, String> withFullLane() {
    var handler = register(addNote(), 1);
    handler.handle("running", USER, key("running")).orElseThrow();
    running.await();
    handler.handle("waiting", USER).orElseThrow();
    return handler;
  }

  private static CallOptions key(String key) {
    return CallOptions.defaults().withIdempotencyKey(key);
  }

  private Queue<String> hookedInTheEnd() {
    release.fire();
    awaitHooks(keyed);
    return hooked;
  }

  @Test
  void aFullLaneStillReplaysAndStillTellsAReusedKey() {
    var handler = withFullLane();

    assertThat(handler.handle("running", USER, key("running")))
        .isInstanceOfSatisfying(Result.Success.class, s -> assertThat(s.replayed()).isTrue());
    assertThat(failure(handler.handle("other", USER, key("running"))).code())
        .isEqualTo("IDEMPOTENCY_KEY_REUSED");
    assertThat(hookedInTheEnd()).containsExactly("running", "waiting");
  }

  @Test
  void aFullLaneRefusesANewKeyAndLeavesItUnused() {
    var handler = withFullLane();

    assertThat(failure(handler.handle("new", USER, key("new"))).code())
        .isEqualTo("HOOKS_SATURATED");
    assertThat(notes()).containsExactly("running", "waiting");
    hookedInTheEnd();

    handler.handle("new", USER, key("new")).orElseThrow();
    assertThat(hookedInTheEnd()).containsExactly("running", "waiting", "new");
  }

  @Test
  void aFullLaneRefusesANestedCall() {
    var inner = withFullLane();
    var outer = TestHandler.<String, String>of("Outer", (text, ctx) -> inner.handle(text, USER));

    assertThat(failure(outer.register(keyed).handle("nested", USER)).code())
        .isEqualTo("HOOKS_SATURATED");
    assertThat(notes()).containsExactly("running", "waiting");
  }

  @Test
  void aHandlerThatCallsItselfNeedsOnePlaceThroughARetry() {
    var self = new AtomicReference<Handler<String, String>>();
    self.set(
        register(
            TestHandler.of(
                "Deep",
                (text, ctx) -> {
                  if (text.length() < 3) {
                    self.get().handle(text + "a", USER).orElseThrow();
                  }
                  return insert(text, ctx);
                }),
            1));
    jdbc.before(Faults.sql("insert into notes"), Faults.raise(new SQLException("", "40001")));

    self.get().handle("a", USER).orElseThrow();

    assertThat(jdbc.isSpent()).isTrue();
    assertThat(hookedInTheEnd()).containsExactly("aaa", "aa", "a");
    self.get().handle("bbb", USER).orElseThrow();
    assertThat(hookedInTheEnd()).hasSize(4);
  }
}
