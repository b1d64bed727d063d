package io.github.handrail.recipes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.github.handrail.Result;
import io.github.handrail.Status;
import io.github.handrail.support.Database;
import io.github.handrail.support.Jvm;
import io.github.handrail.support.Signal;
import io.github.handrail.support.TestHandler;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** An effect that must be delivered, with its own payload, back-off and dead letters. */
@Timeout(value = 180, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class DeliveryTest extends Recipe {
  private static final Duration SOON = Duration.ofMillis(50);
  private static final Webhooks.Timing PATIENT = new Webhooks.Timing(SOON, 20, SOON);
  private static final List<String> NAMES = IntStream.range(0, 20).mapToObj(i -> "u" + i).toList();

  private final Map<String, String> delivered = new ConcurrentHashMap<>();
  private final List<Long> refusedAt = new CopyOnWriteArrayList<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Signal hanging = new Signal();
  private final Signal killed = new Signal();
  private volatile boolean down;
  private volatile boolean hangs;
  private HttpServer receiver;
  private URI address;

  @BeforeEach
  void start() throws IOException {
    open(Database.POSTGRESQL);
    db.execute(
        """
        create table scheduled_tasks (
          task_name text, task_instance text, primary key (task_name, task_instance),
          task_data bytea, execution_time timestamptz not null, version bigint not null,
          picked boolean not null, picked_by text, last_heartbeat timestamptz,
          last_success timestamptz, last_failure timestamptz, consecutive_failures int)
        """);
    receiver = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    receiver.setExecutor(threads);
    receiver.createContext("/", this::receive);
    receiver.start();
    address = URI.create("http://localhost:" + receiver.getAddress().getPort());
  }

  @AfterEach
  void stop() {
    killed.fire();
    threads.shutdown();
    if (receiver != null) {
      receiver.stop(0);
    }
  }

  private void receive(HttpExchange exchange) throws IOException {
    try (exchange) {
      String payload = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
      boolean refuse = down;
      if (hangs) {
        hanging.fire();
        killed.await();
      } else if (refuse) {
        refusedAt.add(System.nanoTime());
      } else {
        delivered.put(exchange.getRequestHeaders().getFirst("Idempotency-Key"), payload);
      }
      exchange.sendResponseHeaders(refuse ? 503 : 204, -1);
    }
  }

  /** The scheduler shows its progress only in its table. */
  private void awaitTasks(String condition, long count) throws InterruptedException {
    while (db.count("scheduled_tasks where " + condition) != count) {
      Thread.sleep(20);
    }
  }

  @Test
  void theHookWakesTheSchedulerAndARollbackDeliversNothing() throws Exception {
    var neverPolls = new Webhooks.Timing(SOON, 20, Duration.ofHours(1));
    try (var app = new Webhooks(db.pool(), address, neverPolls)) {
      app.signUp.handle("ada", ADA).orElseThrow();
      awaitTasks("true", 0);
      assertThat(app.signUp.handle("ada", ADA).status()).isEqualTo(Status.CONFLICT);
      app.signUp.handle("bob", ADA).orElseThrow();
      awaitTasks("true", 0);
    }

    assertThat(delivered.values()).containsExactlyInAnyOrder("Welcome, ada", "Welcome, bob");
  }

  @Test
  void backsOffThenKeepsADeadLetterThatCanBeSentAgain() throws Exception {
    down = true;
    try (var app = new Webhooks(db.pool(), address, new Webhooks.Timing(SOON, 4, SOON))) {
      app.signUp.handle("ada", ADA).orElseThrow();
      awaitTasks("execution_time > '9000-01-01'", 1);
      assertThat(refusedAt).hasSize(4);
      assertThat(refusedAt.get(3) - refusedAt.get(2)).isGreaterThan(4 * SOON.toNanos());

      down = false;
      String id = db.strings("select task_instance from scheduled_tasks").get(0);
      app.scheduler.reschedule(app.webhook.instance(id), Instant.now());
      awaitTasks("true", 0);
    }

    assertThat(delivered.values()).containsExactly("Welcome, ada");
  }

  @Test
  void losesNothingAcrossAnOutageAndAKill() throws Exception {
    down = true;
    var command = Jvm.command(List.of(), Node.class, address.toString());
    command.environment().put("NODE_DATABASE", db.url());
    Process node = command.start();
    try {
      assertThat(node.inputReader(UTF_8).readLine()).isEqualTo("in the middle of a call");
      awaitTasks("consecutive_failures > 0", NAMES.size());
      hangs = true;
      hanging.await();
    } finally {
      node.destroyForcibly().waitFor();
    }
    assertThat(db.count("scheduled_tasks where picked")).isPositive();
    killed.fire();
    hangs = false;
    down = false;

    var restarted = new Webhooks(db.pool(), address, PATIENT);
    try (restarted) {
      awaitTasks("true", 0);
    }

    assertThat(committed()).containsExactlyInAnyOrderElementsOf(NAMES);
    assertThat(delivered.values())
        .containsExactlyInAnyOrderElementsOf(NAMES.stream().map(n -> "Welcome, " + n).toList());
  }

  /** Signs each user up twice, so that half of the calls roll back, and then stalls in a call. */
  static final class Node {
    @SuppressWarnings("CheckReturnValue") // Called for its effects.
    public static void main(String[] args) {
      var pool = new com.zaxxer.hikari.HikariDataSource();
      pool.setJdbcUrl(System.getenv("NODE_DATABASE"));
      pool.setMaximumPoolSize(4);
      var app = new Webhooks(pool, URI.create(args[0]), PATIENT);
      for (String name : NAMES) {
        app.signUp.handle(name, ADA).orElseThrow();
        app.signUp.handle(name, ADA);
      }
      TestHandler.of(
              "Stalls",
              (none, ctx) -> {
                app.signUp.handle("never committed", ADA).orElseThrow();
                System.out.println("in the middle of a call");
                new Signal().await();
                return Result.conflict();
              })
          .register(app.registry)
          .handle(null, ADA);
    }
  }
}
