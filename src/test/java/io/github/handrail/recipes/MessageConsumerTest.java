package io.github.handrail.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.CallOptions;
import io.github.handrail.Handler;
import io.github.handrail.HandlerOptions;
import io.github.handrail.IdempotencyOptions;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Status;
import io.github.handrail.support.Database;
import io.github.handrail.support.Faults;
import io.github.handrail.support.Signal;
import io.github.handrail.support.TestHandler;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class MessageConsumerTest extends Recipe {
  enum Reply {
    ACK,
    REDELIVER,
    DEAD_LETTER
  }

  private final Faults faults = new Faults();
  private final AtomicInteger hooks = new AtomicInteger();
  private Handler<String, Void> signUp;

  Reply onMessage(String messageId, String name) {
    var consumer = RequestContext.builder().userId("consumer:sign-ups").build();
    var call = CallOptions.defaults().withIdempotencyKey(messageId);
    return signUp
        .handle(name, consumer, call)
        .fold(
            value -> Reply.ACK,
            failure ->
                failure.retryable() || failure.status() == Status.CANCELED
                    ? Reply.REDELIVER
                    : Reply.DEAD_LETTER);
  }

  @BeforeEach
  void start() {
    registry =
        Registry.builder()
            .dataSource(faults.wrap(open(Database.H2)))
            .idempotency(IdempotencyOptions.defaults().withCreateTable(true))
            .build();
    signUp =
        TestHandler.of("SignUp", Recipe::addUser)
            .options(HandlerOptions.mutation().withIdempotencyKeyRequired(true))
            .afterCommit((receipt, ctx) -> hooks.incrementAndGet())
            .register(registry);
  }

  @Test
  void aMessageTakesEffectOnceHoweverOftenItArrives() {
    faults.before(Faults.sql("insert into users"), Faults.raise(new SQLException("lost", "08006")));

    assertThat(onMessage("m1", "ada")).isEqualTo(Reply.REDELIVER);
    assertThat(onMessage("m1", "ada")).isEqualTo(Reply.ACK);
    assertThat(onMessage("m1", "ada")).isEqualTo(Reply.ACK);

    assertThat(registry.awaitHooks(Signal.PATIENCE)).isTrue();
    assertThat(committed()).containsExactly("ada");
    assertThat(hooks).hasValue(1);
  }

  @Test
  void aMessageThatCanNeverWorkIsNotRedelivered() {
    onMessage("m1", "ada");

    assertThat(onMessage("m2", "ada")).isEqualTo(Reply.DEAD_LETTER);
    assertThat(onMessage("m1", "bob")).isEqualTo(Reply.DEAD_LETTER);
    assertThat(onMessage(null, "bob")).isEqualTo(Reply.DEAD_LETTER);
    assertThat(committed()).containsExactly("ada");
  }

  @Test
  void aShutdownLosesNoMessage() {
    Thread.currentThread().interrupt();
    Reply interrupted = onMessage("m1", "ada");
    Thread.interrupted();
    registry.close();

    assertThat(interrupted).isEqualTo(Reply.REDELIVER);
    assertThat(onMessage("m1", "ada")).isEqualTo(Reply.REDELIVER);
    assertThat(committed()).isEmpty();
  }
}
