package io.github.handrail.recipes;

import com.github.kagkarlsson.scheduler.Scheduler;
import com.github.kagkarlsson.scheduler.task.ExecutionComplete;
import com.github.kagkarlsson.scheduler.task.ExecutionOperations;
import com.github.kagkarlsson.scheduler.task.helper.OneTimeTask;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import io.github.handrail.BaseHandler;
import io.github.handrail.Handler;
import io.github.handrail.HandlerContext;
import io.github.handrail.Receipt;
import io.github.handrail.Registry;
import io.github.handrail.Result;
import io.github.handrail.TransactionAwareDataSource;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import javax.sql.DataSource;

/** An application that announces each new user to a receiver, through db-scheduler. */
final class Webhooks implements AutoCloseable {
  static final Instant DEAD = Instant.parse("9999-01-01T00:00:00Z");

  /** Short times suit the tests. Production would use seconds, and the scheduler's defaults. */
  record Timing(Duration firstDelay, int maxAttempts, Duration polling) {}

  final Scheduler scheduler;
  final OneTimeTask<String> webhook;
  final Handler<String, Void> signUp;
  final Registry registry;
  private final HttpClient http = HttpClient.newHttpClient();
  private final URI receiver;
  private final Timing timing;

  Webhooks(DataSource pool, URI receiver, Timing timing) {
    this.receiver = receiver;
    this.timing = timing;
    DataSource dataSource = TransactionAwareDataSource.of(pool);
    webhook =
        Tasks.oneTime("webhook", String.class)
            .onFailure(this::backOff)
            .execute((task, run) -> post(task.getId(), task.getData()));
    scheduler =
        Scheduler.create(dataSource, webhook)
            .pollingInterval(timing.polling())
            .heartbeatInterval(Duration.ofMillis(500))
            .build();
    registry = Registry.builder().dataSource(dataSource).build();
    signUp = registry.register(new SignUp());
    scheduler.start();
  }

  private final class SignUp extends BaseHandler<String, Void> {
    @Override
    protected Result<Void> execute(String name, HandlerContext ctx) throws SQLException {
      String id = ctx.callId().toString();
      scheduler.schedule(webhook.instance(id, "Welcome, " + name), Instant.now());
      return Recipe.addUser(name, ctx); // If this fails, the task is rolled back too.
    }

    @Override
    protected void afterCommit(Receipt<String, Void> receipt, HandlerContext ctx) {
      scheduler.triggerCheckForDueExecutions();
    }
  }

  private void backOff(ExecutionComplete failure, ExecutionOperations<String> task) {
    int earlier = failure.getExecution().consecutiveFailures;
    Instant retry = failure.getTimeDone().plus(timing.firstDelay().multipliedBy(1L << earlier));
    task.reschedule(failure, earlier + 1 < timing.maxAttempts() ? retry : DEAD);
  }

  private void post(String id, String payload) {
    var request =
        HttpRequest.newBuilder(receiver)
            .header("Idempotency-Key", id)
            .timeout(Duration.ofSeconds(30))
            .POST(HttpRequest.BodyPublishers.ofString(payload))
            .build();
    var response = http.sendAsync(request, HttpResponse.BodyHandlers.discarding()).join();
    if (response.statusCode() / 100 != 2) {
      throw new IllegalStateException("The receiver answered " + response.statusCode());
    }
  }

  @Override
  public void close() {
    registry.close();
    scheduler.stop();
  }
}
