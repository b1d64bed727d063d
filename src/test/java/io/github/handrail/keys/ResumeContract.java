package io.github.handrail.keys;

import static io.github.handrail.keys.Outcomes.failed;
import static io.github.handrail.keys.Outcomes.fresh;
import static io.github.handrail.keys.Outcomes.replayed;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.BaseHandler;
import io.github.handrail.CallOptions;
import io.github.handrail.HandlerContext;
import io.github.handrail.HandlerOptions;
import io.github.handrail.IdempotencyOptions;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.Status;
import io.github.handrail.keys.PlaceOrder.Order;
import io.github.handrail.keys.PlaceOrder.Ticket;
import io.github.handrail.support.Signal;
import io.github.handrail.support.TestDatabase;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Commands that a retry may run again: two steps, with something else in between. */
abstract class ResumeContract extends Shop {
  private static final Duration SHORT = Duration.ofSeconds(1);

  private final Queue<UUID> operationIds = new ConcurrentLinkedQueue<>();
  private final Queue<Callable<Result<Void>>> between = new ConcurrentLinkedQueue<>();

  ResumeContract(TestDatabase.Source source) {
    super(source);
  }

  private final class Flow extends BaseHandler<Integer, Ticket> {
    private final PlaceOrder step;
    private final Duration lease;

    Flow(PlaceOrder step, Duration lease) {
      this.step = step;
      this.lease = lease;
    }

    @Override
    protected HandlerOptions defaultOptions() {
      HandlerOptions command = HandlerOptions.nonTransactional();
      return lease == null ? command : command.withResume(lease);
    }

    @Override
    protected Result<Void> authorize(Integer id, HandlerContext ctx) {
      return ctx.request().scopes().contains("banned") ? Result.forbidden() : Result.ok();
    }

    @Override
    protected Result<Ticket> execute(Integer id, HandlerContext ctx) throws Exception {
      var order = new Order(id);
      operationIds.add(ctx.operationId());
      step.handle(order, ctx.request(), ctx.step("begin")).orElseThrow();
      Callable<Result<Void>> next = between.poll();
      if (next != null && next.call() instanceof Result.Failure<Void> failure) {
        return failure.propagate();
      }
      return step.handle(order, ctx.request(), ctx.step("finish"));
    }
  }

  private Flow flow(Duration lease) {
    return flow(lease, PATIENT);
  }

  /** A second connection for a step would never come. */
  private Flow flow(Duration lease, IdempotencyOptions options) {
    Registry registry = registry(b -> b.dataSource(db.pool(1, true)).idempotency(options));
    return registry.register(new Flow(placeOrder(registry), lease));
  }

  private static Result<Ticket> run(Flow flow) {
    return flow.handle(1, ALICE, KEY);
  }

  /** Starts a run, and returns once it waits between its steps. */
  private Future<Result<Ticket>> stall(
      Flow flow, CallOptions call, Signal wake, Result<Void> then) {
    var stalled = new Signal();
    between.add(
        () -> {
          stalled.fire();
          wake.await();
          return then;
        });
    var run = inBackground(() -> flow.handle(1, ALICE, call));
    stalled.await();
    return run;
  }

  @Test
  void goesOnAtOnceAfterAFailureOrAThrowAndRepeatsNoStep() {
    Flow flow = flow(Duration.ofHours(1), IMPATIENT);
    between.add(() -> Result.unavailable("Try later."));
    between.add(
        () -> {
          throw new TimeoutException();
        });

    assertThat(failed(run(flow), Status.SERVICE_UNAVAILABLE).retryable()).isTrue();
    assertThat(failed(run(flow), Status.SERVICE_UNAVAILABLE).retryable()).isTrue();
    Ticket ticket = fresh(run(flow(Duration.ofHours(1))));

    assertThat(replayed(run(flow))).isEqualTo(ticket);
    assertThat(operationIds).hasSize(3).containsOnly(operationIds.peek());
    assertWrittenAndHooked(2);
  }

  @Test
  void keepsAnUnfinishedKeyFromAnotherInputWhateverLaterRunsDo() {
    Flow flow = flow(Duration.ofHours(1));
    between.add(Result::conflict);
    between.add(Result::conflict);

    failed(run(flow), Status.CONFLICT);
    failed(run(flow), Status.CONFLICT); // This run commits nothing.
    failed(flow.handle(1, user("alice").scopes("banned").build(), KEY), Status.FORBIDDEN);

    failed(flow.handle(2, ALICE, KEY), Status.UNPROCESSABLE, "IDEMPOTENCY_KEY_REUSED");
    fresh(run(flow));
    assertWrittenAndHooked(2);
  }

  @Test
  void holdsOffADuplicateWhileTheLeaseLasts() throws Exception {
    var wake = new Signal();
    Flow other = flow(Duration.ofHours(1), IMPATIENT);
    var first = stall(flow(Duration.ofHours(1)), KEY, wake, Result.ok());

    Result<Ticket> duplicate = run(other);
    wake.fire();

    failed(duplicate, Status.CONFLICT, "IDEMPOTENCY_IN_FLIGHT");
    fresh(join(first));
    assertThat(operationIds).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void letsAHolderThatWakesAfterATakeoverChangeNothing(boolean succeeds) throws Exception {
    var wake = new Signal();
    Flow flow = flow(SHORT);
    var first = stall(flow, KEY, wake, succeeds ? Result.ok() : Result.conflict());

    Ticket ticket = fresh(run(flow));

    wake.fire();

    assertThat(join(first).isSuccess()).isEqualTo(succeeds);
    assertThat(db.count("handrail_idempotency where outcome = 'CREATED'")).isEqualTo(3);
    assertThat(replayed(run(flow))).isEqualTo(ticket);
    assertWrittenAndHooked(2);
  }

  @Test
  void letsOneOfManyRetriesTakeOver() throws Exception {
    List<Flow> nodes = Stream.generate(() -> flow(Duration.ofHours(1))).limit(4).toList();
    between.add(Result::conflict);
    failed(run(nodes.get(0)), Status.CONFLICT);

    Set<Ticket> tickets = new HashSet<>();
    for (var retry : nodes.stream().map(node -> inBackground(() -> run(node))).toList()) {
      tickets.add(join(retry).orElseThrow());
    }

    assertThat(tickets).hasSize(1);
    assertThat(operationIds).hasSize(2);
    assertWrittenAndHooked(2);
  }

  @Test
  void abandonsASilentHolderAfterItsTimeoutIfTheCommandIsNotResumable() throws Exception {
    var wake = new Signal();
    Flow other = flow(null);
    var first = stall(flow(null), KEY.withTimeout(Duration.ofSeconds(2)), wake, Result.ok());

    Result<Ticket> retry = run(other);
    wake.fire();

    assertThat(failed(retry, Status.OUTCOME_UNKNOWN, "IDEMPOTENCY_ABANDONED").retryable())
        .isFalse();
    assertThat(failed(join(first), Status.SERVICE_UNAVAILABLE, "DEADLINE_EXCEEDED").retryable())
        .isFalse();
    failed(run(other), Status.OUTCOME_UNKNOWN, "IDEMPOTENCY_ABANDONED");
    assertThat(operationIds).hasSize(1);
  }

  @Test
  void givesEachKeyCallerAndUnkeyedCallItsOwnOperationId() {
    Flow flow = flow(SHORT);

    fresh(run(flow));
    fresh(flow.handle(1, ALICE, key("other")));
    fresh(flow.handle(1, user("bob").build(), KEY));
    fresh(flow.handle(1, ALICE));
    fresh(flow.handle(1, RequestContext.anonymous()));

    assertThat(operationIds).hasSize(5).doesNotHaveDuplicates();
    assertWrittenAndHooked(10);
  }

  @Test
  void doesNotCallAFailureRetryableWithoutAKeyToResumeBy() {
    between.add(() -> Result.unavailable("Try later."));

    assertThat(failed(flow(SHORT).handle(1, ALICE), Status.SERVICE_UNAVAILABLE).retryable())
        .isFalse();
  }
}
