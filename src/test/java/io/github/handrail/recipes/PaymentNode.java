package io.github.handrail.recipes;

import com.zaxxer.hikari.HikariDataSource;
import io.github.handrail.CallOptions;
import io.github.handrail.HandlerContext;
import io.github.handrail.HandlerKind;
import io.github.handrail.HandlerOptions;
import io.github.handrail.IdempotencyOptions;
import io.github.handrail.Interceptor;
import io.github.handrail.Receipt;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.recipes.Payments.Approval;
import io.github.handrail.recipes.Payments.Charge;
import io.github.handrail.recipes.Payments.Payment;
import io.github.handrail.support.Relay;
import io.github.handrail.support.Signal;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;

/** An application that takes payments, and in which each can be troubled at a chosen point. */
final class PaymentNode implements Interceptor, AutoCloseable {
  enum Point {
    CLAIMED,
    BEFORE_BEGIN_WRITES,
    BEFORE_BEGIN_COMMITS,
    BEFORE_BEGINS_HOOK,
    BEFORE_CHARGE,
    AFTER_CHARGE,
    BEFORE_FINISH_WRITES,
    BEFORE_FINISH_COMMITS,
    BEFORE_FINISHS_HOOK,
    BEFORE_ANSWER_IS_STORED,
    ANSWER_STORED
  }

  static final Duration TIMEOUT = Duration.ofSeconds(3);

  private final Map<String, Callable<?>> troubles = new ConcurrentHashMap<>();
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final HikariDataSource pool = new HikariDataSource();
  private final URI processor;
  private final Payments.Pay pay;
  final Registry registry;

  PaymentNode(String url, URI processor) {
    this.processor = processor;
    pool.setJdbcUrl(url);
    pool.setMinimumIdle(0);
    pool.setMaximumPoolSize(12);
    var keys =
        IdempotencyOptions.defaults().withCreateTable(true).withDuplicateWait(Signal.PATIENCE);
    registry = Registry.builder().dataSource(pool).idempotency(keys).interceptor(this).build();
    var begin = registry.register(new Payments.BeginPayment());
    var finish = registry.register(new Payments.FinishPayment());
    pay =
        registry.register(
            new Payments.Pay(begin, this::charge, finish) {
              @Override
              protected String name() {
                return "Pay";
              }

              @Override
              protected HandlerOptions defaultOptions() {
                return super.defaultOptions().withResume(Duration.ofSeconds(2));
              }

              @Override
              protected Result<Payment> execute(Charge charge, HandlerContext ctx)
                  throws Exception {
                pass(charge.order(), Point.CLAIMED);
                Result<Payment> result = super.execute(charge, ctx);
                pass(charge.order(), Point.BEFORE_ANSWER_IS_STORED);
                return result;
              }
            });
  }

  /** Each order has a user of the same name, by which every step can tell which it is. */
  Result<Payment> pay(String order, Duration timeout) {
    return pay.handle(
        new Charge(order, 100),
        RequestContext.builder().userId(order).build(),
        CallOptions.defaults().withIdempotencyKey("k").withTimeout(timeout));
  }

  /** Runs {@code trouble} once, when the order gets to the point. */
  void at(String order, Point point, Callable<?> trouble) {
    troubles.put(order + point, trouble);
  }

  private void pass(String order, Point point) throws Exception {
    Callable<?> trouble = troubles.remove(order + point);
    if (trouble != null) {
      trouble.call();
    }
  }

  private Approval charge(Charge charge, UUID key) throws Exception {
    pass(charge.order(), Point.BEFORE_CHARGE);
    var request =
        HttpRequest.newBuilder(processor)
            .header("Idempotency-Key", key.toString())
            .POST(HttpRequest.BodyPublishers.ofString(charge.order()));
    String code = http.send(request.build(), HttpResponse.BodyHandlers.ofString()).body();
    pass(charge.order(), Point.AFTER_CHARGE);
    return new Approval(code);
  }

  @Override
  public Result<?> intercept(Invocation call) throws Exception {
    String order = call.context().request().userId().orElseThrow();
    boolean begins = call.handler().equals("BeginPayment");
    if (call.kind() == HandlerKind.MUTATION) {
      pass(order, begins ? Point.BEFORE_BEGIN_WRITES : Point.BEFORE_FINISH_WRITES);
    }
    Result<?> result = call.proceed();
    Point commit = begins ? Point.BEFORE_BEGIN_COMMITS : Point.BEFORE_FINISH_COMMITS;
    pass(order, call.kind() == HandlerKind.MUTATION ? commit : Point.ANSWER_STORED);
    return result;
  }

  @Override
  public void aroundHook(Receipt<?, ?> receipt, HandlerContext ctx, Hook hook) throws Exception {
    boolean begins = receipt.handler().equals("BeginPayment");
    pass(
        ctx.request().userId().orElseThrow(),
        begins ? Point.BEFORE_BEGINS_HOOK : Point.BEFORE_FINISHS_HOOK);
    hook.run();
  }

  @Override
  public void close() {
    registry.close();
    pool.close();
  }

  /** Troubles one payment at each point in each way, prints them, and waits to be killed. */
  public static void main(String[] args) throws Exception {
    var relay = new Relay(System.getenv("PAYMENTS_URL"));
    var node = new PaymentNode(relay.url(), URI.create(args[0]));
    node.pay("warm-up", Signal.PATIENCE).orElseThrow();
    node.loseMessages(relay);
    node.timeOut();
    node.hang();
    System.out.println("ready");
    Thread.sleep(Signal.PATIENCE.toMillis());
    Runtime.getRuntime().halt(1);
  }

  private static void report(String order, Object outcome) {
    System.out.println("order " + order + " " + outcome);
  }

  /** The next commit after each of these points is the claim's, a step's or the answer's. */
  private void loseMessages(Relay relay) {
    var points =
        Arrays.asList(
            null,
            Point.BEFORE_BEGIN_COMMITS,
            Point.BEFORE_FINISH_COMMITS,
            Point.BEFORE_ANSWER_IS_STORED);
    for (var mishap : List.of(Relay.Mishap.DROP_REQUEST, Relay.Mishap.DROP_REPLY)) {
      for (Point point : points) {
        String order = mishap + "-" + point;
        var trap =
            new AtomicReference<Relay.Trap>(point == null ? relay.atNextCommit(mishap) : null);
        at(order, point, () -> trap.getAndSet(relay.atNextCommit(mishap)));
        report(order, pay(order, Signal.PATIENCE).status());
        trap.get().sprung().await();
      }
    }
    report("unanswered-charge", pay("unanswered-charge", Signal.PATIENCE).status());
  }

  private void timeOut() throws InterruptedException {
    var done = new CountDownLatch(Point.values().length);
    for (Point point : Point.values()) {
      String order = "timeout-" + point;
      at(
          order,
          point,
          () -> {
            Thread.sleep(TIMEOUT.toMillis()); // The wait is the fault.
            return null;
          });
      new Thread(
              () -> {
                report(order, pay(order, TIMEOUT).status());
                done.countDown();
              })
          .start();
    }
    done.await();
    registry.awaitHooks(Signal.PATIENCE);
  }

  private void hang() throws InterruptedException {
    var arrived = new CountDownLatch(Point.values().length);
    for (Point point : Point.values()) {
      String order = "kill-" + point;
      at(
          order,
          point,
          () -> {
            arrived.countDown();
            new Signal().await();
            return null;
          });
      report(order, "hangs");
      new Thread(() -> pay(order, Signal.PATIENCE)).start();
    }
    arrived.await();
  }
}
