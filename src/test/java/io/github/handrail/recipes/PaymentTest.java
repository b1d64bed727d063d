package io.github.handrail.recipes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.github.handrail.Result;
import io.github.handrail.recipes.PaymentNode.Point;
import io.github.handrail.recipes.Payments.Payment;
import io.github.handrail.support.Database;
import io.github.handrail.support.Jvm;
import io.github.handrail.support.Poll;
import io.github.handrail.support.Signal;
import io.github.handrail.support.TestDatabase;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The manual's payment, against a processor on loopback that honours its own key. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class PaymentTest {
  @AutoClose private final TestDatabase db = Database.POSTGRESQL.open();

  @AutoClose("shutdownNow")
  private final ExecutorService threads = Executors.newCachedThreadPool();

  private final Map<String, String> approvalsByKey = new HashMap<>();
  private final Queue<String> chargedOrders = new ConcurrentLinkedQueue<>();
  private HttpServer server;
  private URI processor;

  private Process doomed;

  @BeforeEach
  void start() throws IOException {
    db.execute(
        "create table payments (id uuid primary key, order_name text not null, approval text)",
        "create table notices (payment uuid not null, step text not null)");
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::charge);
    server.start();
    processor = URI.create("http://127.0.0.1:" + server.getAddress().getPort());
  }

  @AfterEach
  void stop() {
    server.stop(0);
    if (doomed != null) {
      doomed.destroyForcibly();
    }
  }

  private void charge(HttpExchange exchange) throws IOException {
    try (exchange) {
      String order = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
      String key = exchange.getRequestHeaders().getFirst("Idempotency-Key");
      if (approvalsByKey.putIfAbsent(key, "approval-" + approvalsByKey.size()) == null) {
        chargedOrders.add(order);
        if (order.equals("unanswered-charge")) {
          return;
        }
      }
      exchange.sendResponseHeaders(200, 0);
      exchange.getResponseBody().write(approvalsByKey.get(key).getBytes(UTF_8));
    }
  }

  private List<String> notices(String order) {
    return db.strings(
        "select step from notices join payments on payment = id where order_name = ? order by step",
        order);
  }

  private void assertPaidOnce(String order, Payment payment, List<String> notices) {
    assertThat(db.strings("select id || ' ' || approval from payments where order_name = ?", order))
        .as(order)
        .containsExactly(payment.id() + " " + payment.approval());
    assertThat(chargedOrders).as(order).containsOnlyOnce(order);
    assertThat(notices(order)).as(order).isEqualTo(notices);
  }

  /** The hooks that have run by the time that a payment is killed at a point. */
  private static List<String> noticesBefore(Point point) {
    if (point == Point.BEFORE_BEGINS_HOOK) {
      return List.of("finished"); // Only the hook hangs, so the payment goes on.
    } else if (point.compareTo(Point.BEFORE_BEGINS_HOOK) < 0) {
      return List.of();
    }
    return point.compareTo(Point.BEFORE_FINISHS_HOOK) <= 0
        ? List.of("begun")
        : List.of("begun", "finished");
  }

  @Test
  void finishesEveryPaymentOnAnotherJvmWhateverBefellTheFirst() throws Exception {
    var command =
        Jvm.command(List.of("-XX:TieredStopAtLevel=1"), PaymentNode.class, processor.toString());
    command.environment().put("PAYMENTS_URL", db.url());
    doomed = command.start();
    List<String> output =
        doomed.inputReader().lines().takeWhile(line -> !line.equals("ready")).toList();
    assertThat(doomed.isAlive()).as(String.join("\n", output)).isTrue();
    for (Point point : Point.values()) {
      Poll.until("the hooks have run", () -> notices("kill-" + point).equals(noticesBefore(point)));
    }
    doomed.destroyForcibly().waitFor();

    Map<String, Future<Result<Payment>>> retries = new HashMap<>();
    try (var node = new PaymentNode(db.url(), processor)) {
      for (String line : output) {
        if (line.startsWith("order ")) {
          String order = line.split(" ", 3)[1];
          retries.put(order, threads.submit(() -> node.pay(order, Signal.PATIENCE)));
        }
      }
      for (var retry : retries.values()) {
        retry.get();
      }
    }

    assertThat(retries).hasSize(9 + 2 * Point.values().length);
    assertThat(output)
        .contains(
            "order DROP_REQUEST-BEFORE_FINISH_COMMITS SERVICE_UNAVAILABLE",
            "order DROP_REPLY-BEFORE_FINISH_COMMITS OK",
            "order timeout-AFTER_CHARGE SERVICE_UNAVAILABLE",
            "order unanswered-charge UNHANDLED_EXCEPTION");
    for (var retry : retries.entrySet()) {
      // A hook is lost only where the JVM died between a commit and that hook.
      List<String> notices =
          switch (retry.getKey()) {
            case "kill-BEFORE_BEGINS_HOOK" -> List.of("finished");
            case "kill-BEFORE_FINISHS_HOOK" -> List.of("begun");
            default -> List.of("begun", "finished");
          };
      assertPaidOnce(retry.getKey(), retry.getValue().get().orElseThrow(), notices);
    }
  }

  @Test
  void letsAHolderThatWakesAfterATakeoverChangeNothing() throws Exception {
    var asleep = new Signal();
    var wake = new Signal();
    Payment payment;
    try (var sleeper = new PaymentNode(db.url(), processor);
        var other = new PaymentNode(db.url(), processor)) {
      sleeper.at(
          "order",
          Point.BEFORE_CHARGE,
          () -> {
            asleep.fire();
            wake.await();
            return null;
          });
      var first = threads.submit(() -> sleeper.pay("order", Signal.PATIENCE));
      asleep.await();

      payment = other.pay("order", Signal.PATIENCE).orElseThrow();
      String rows =
          "select concat(token, outcome, output) from handrail_idempotency order by key_hash";
      List<String> before = db.strings(rows);
      wake.fire();

      assertThat(first.get().orElseThrow()).isEqualTo(payment);
      assertThat(db.strings(rows)).isEqualTo(before);
    }
    assertPaidOnce("order", payment, List.of("begun", "finished"));
  }
}
