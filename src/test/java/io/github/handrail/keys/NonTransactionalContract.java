package io.github.handrail.keys;

import static io.github.handrail.keys.Outcomes.failed;
import static io.github.handrail.keys.Outcomes.fresh;
import static io.github.handrail.keys.Outcomes.replayed;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.HandlerOptions;
import io.github.handrail.IdempotencyOptions;
import io.github.handrail.Interceptor;
import io.github.handrail.Result;
import io.github.handrail.Status;
import io.github.handrail.keys.PlaceOrder.Order;
import io.github.handrail.keys.PlaceOrder.Ticket;
import io.github.handrail.support.Faults;
import io.github.handrail.support.Signal;
import io.github.handrail.support.TestDatabase;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Keys on a handler whose work no rollback can undo. */
abstract class NonTransactionalContract extends Shop {
  private PlaceOrder command;

  NonTransactionalContract(TestDatabase.Source source) {
    super(source);
  }

  @BeforeEach
  void registerCommand() {
    command = command(PATIENT);
  }

  private PlaceOrder command(IdempotencyOptions options) {
    return registry(builder -> builder.idempotency(options))
        .register(new PlaceOrder(HandlerOptions.nonTransactional()));
  }

  @Test
  void replaysASuccessAndRefusesAnotherInput() {
    Ticket first = fresh(send(command));

    assertThat(replayed(send(command))).isEqualTo(first);
    failed(
        command.handle(new Order(2), ALICE, KEY), Status.UNPROCESSABLE, "IDEMPOTENCY_KEY_REUSED");
    assertThat(command.runs).hasValue(1);
  }

  @Test
  void keepsTheKeyOfAFailureThatIsReturnedAfterAWrite() {
    command.next(success -> Result.unavailable("Try later."));

    assertThat(failed(send(command), Status.SERVICE_UNAVAILABLE).retryable()).isFalse();

    failed(send(command), Status.OUTCOME_UNKNOWN, "IDEMPOTENCY_ABANDONED");
    assertThat(command.runs).hasValue(1);
  }

  @Test
  void neverRunsAgainUnderTheKeyOfAThrow() {
    PlaceOrder other = command(PATIENT);
    command.next(
        success -> {
          throw new IOException("The payment may have gone through");
        });

    failed(send(command), Status.UNHANDLED_EXCEPTION);

    assertThat(failed(send(other), Status.OUTCOME_UNKNOWN, "IDEMPOTENCY_ABANDONED").retryable())
        .isFalse();
    assertThat(other.runs).hasValue(0);
    assertThat(db.count("orders")).isEqualTo(1);
  }

  @Test
  void commitsItsClaimBeforeRunningSoThatACrashKeepsIt() throws Exception {
    PlaceOrder other = command(IMPATIENT);
    var proceed = new Signal();
    var first = sendAndHold(command, proceed, success -> success);

    long claims = db.count("handrail_idempotency");
    Result<Ticket> duplicate = send(other);
    proceed.fire();

    assertThat(claims).isEqualTo(1);
    failed(duplicate, Status.CONFLICT, "IDEMPOTENCY_IN_FLIGHT");
    assertThat(fresh(join(first))).isEqualTo(replayed(send(command)));
  }

  @Test
  void makesADuplicateWaitForTheAnswer() throws Exception {
    var proceed = new Signal();
    var first = sendAndHold(command, proceed, success -> success);
    var duplicate = sendDuplicates(List.of(command), 1).get(0);

    proceed.fire();

    assertThat(replayed(join(duplicate))).isEqualTo(fresh(join(first)));
    assertThat(command.runs).hasValue(1);
  }

  @Test
  void keepsTheKeyOfAThrowThatAnInterceptorTurnedIntoAFailure() {
    Interceptor translate =
        call -> {
          try {
            return call.proceed();
          } catch (IOException e) {
            return Result.unavailable("Try later.");
          }
        };
    PlaceOrder wrapped =
        registry(builder -> builder.interceptor(translate))
            .register(new PlaceOrder(HandlerOptions.nonTransactional()));
    wrapped.next(
        success -> {
          throw new IOException();
        });

    failed(send(wrapped), Status.SERVICE_UNAVAILABLE);

    failed(send(wrapped), Status.OUTCOME_UNKNOWN, "IDEMPOTENCY_ABANDONED");
    assertThat(wrapped.runs).hasValue(1);
  }

  @Test
  void holdsOffANodeOnWhichTheHandlerHasBecomeAMutation() throws Exception {
    PlaceOrder mutation = placeOrder(registry(builder -> builder.idempotency(IMPATIENT)));
    var proceed = new Signal();
    var first = sendAndHold(command, proceed, success -> success);

    Result<Ticket> duplicate = send(mutation);
    proceed.fire();

    failed(duplicate, Status.CONFLICT, "IDEMPOTENCY_IN_FLIGHT");
    assertThat(fresh(join(first))).isEqualTo(replayed(send(placeOrder())));
  }

  @Test
  void runsOnceWhenTheCommitOfItsClaimGoesUnanswered() {
    var faults = new Faults();
    PlaceOrder unlucky =
        registry(builder -> builder.dataSource(faults.wrap(db.pool())))
            .register(new PlaceOrder(HandlerOptions.nonTransactional()));
    faults.after(Faults.commit(), Faults.raise(new SQLException("lost", "08006")));

    Ticket ticket = fresh(send(unlucky));

    assertThat(faults.isSpent()).isTrue();
    assertThat(replayed(send(unlucky))).isEqualTo(ticket);
    assertThat(unlucky.runs).hasValue(1);
  }

  @Test
  void keepsTheKeyWhenItPassesOnAnUnknownOutcome() {
    command.next(success -> Result.failure(Status.OUTCOME_UNKNOWN, "NO_REPLY", "No reply."));

    failed(send(command), Status.OUTCOME_UNKNOWN, "NO_REPLY");

    failed(send(command), Status.OUTCOME_UNKNOWN, "IDEMPOTENCY_ABANDONED");
    assertThat(command.runs).hasValue(1);
  }
}
