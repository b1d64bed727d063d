package io.github.handrail.keys;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.CallOptions;
import io.github.handrail.HandlerOptions;
import io.github.handrail.IdempotencyOptions;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.contract.Topics;
import io.github.handrail.keys.PlaceOrder.Order;
import io.github.handrail.keys.PlaceOrder.Ticket;
import io.github.handrail.support.Signal;
import io.github.handrail.support.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.jdbc.datasource.DelegatingDataSource;

/** The fixture of every topic: a database with an orders table, and registries on it. */
@ExtendWith(Topics.class)
abstract class Shop {
  static final RequestContext ALICE = user("alice").build();
  static final Order ORDER = new Order(1);
  static final CallOptions KEY = key("key-1");
  static final IdempotencyOptions PATIENT =
      IdempotencyOptions.defaults().withCreateTable(true).withDuplicateWait(Signal.PATIENCE);
  static final IdempotencyOptions IMPATIENT = PATIENT.withDuplicateWait(Duration.ofMillis(100));

  private final TestDatabase.Source source;
  TestDatabase db;

  private final List<Registry> registries = new ArrayList<>();
  private final List<PlaceOrder> handlers = new ArrayList<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Semaphore claims = new Semaphore(0);

  Shop(TestDatabase.Source source) {
    this.source = source;
  }

  @BeforeEach
  void openShop() {
    db = source.open();
    // No unique key: a write that happens twice must show.
    db.execute("create table orders (id int not null)");
  }

  @AfterEach
  void closeShop() {
    threads.shutdownNow();
    registries.forEach(Registry::close);
    if (db != null) {
      db.close();
    }
  }

  static RequestContext.Builder user(String id) {
    return RequestContext.builder().userId(id);
  }

  static CallOptions key(String key) {
    return CallOptions.defaults().withIdempotencyKey(key);
  }

  /** A registry with a pool of its own, as another process would have. */
  Registry registry() {
    return registry(builder -> builder);
  }

  Registry registry(UnaryOperator<Registry.Builder> settings) {
    return open(
        settings.apply(Registry.builder().dataSource(watched(db.pool())).idempotency(PATIENT)));
  }

  Registry open(Registry.Builder builder) {
    Registry registry = builder.build();
    registries.add(registry);
    return registry;
  }

  PlaceOrder placeOrder() {
    return placeOrder(registry());
  }

  PlaceOrder placeOrder(Registry registry) {
    return placeOrder(registry, HandlerOptions.mutation());
  }

  PlaceOrder placeOrder(Registry registry, HandlerOptions options) {
    PlaceOrder handler = registry.register(new PlaceOrder.Hooked(options));
    handlers.add(handler);
    return handler;
  }

  /** Sends the usual order under the usual key. */
  static Result<Ticket> send(PlaceOrder handler) {
    return handler.handle(ORDER, ALICE, KEY);
  }

  <T> Future<T> inBackground(Callable<T> work) {
    return threads.submit(work);
  }

  static <T> T join(Future<T> future) throws Exception {
    return future.get(2 * Signal.PATIENCE.toSeconds(), TimeUnit.SECONDS);
  }

  /** Starts the usual call, and returns once it has written and waits for {@code proceed}. */
  Future<Result<Ticket>> sendAndHold(PlaceOrder handler, Signal proceed, PlaceOrder.Ending ending) {
    var written = new Signal();
    handler.next(
        success -> {
          written.fire();
          proceed.await();
          return ending.end(success);
        });
    Future<Result<Ticket>> call = inBackground(() -> send(handler));
    written.await();
    return call;
  }

  /** Starts the usual call on each handler, and returns once {@code waiting} have a connection. */
  List<Future<Result<Ticket>>> sendDuplicates(List<PlaceOrder> targets, int waiting)
      throws InterruptedException {
    claims.drainPermits();
    var calls = targets.stream().map(handler -> inBackground(() -> send(handler))).toList();
    assertThat(claims.tryAcquire(waiting, Signal.PATIENCE.toSeconds(), TimeUnit.SECONDS)).isTrue();
    return calls;
  }

  private DataSource watched(DataSource pool) {
    return new DelegatingDataSource(pool) {
      @Override
      public Connection getConnection() throws SQLException {
        Connection connection = super.getConnection();
        claims.release();
        return connection;
      }
    };
  }

  /** The tickets that hooks have seen, once all have run. */
  List<Ticket> hooked() {
    registries.forEach(registry -> assertThat(registry.awaitHooks(Signal.PATIENCE)).isTrue());
    return handlers.stream().flatMap(handler -> handler.hooked.stream()).toList();
  }

  void assertWrittenAndHooked(int times) {
    assertThat(db.count("orders")).as("rows").isEqualTo(times);
    assertThat(hooked()).as("hooks").hasSize(times);
  }

  void assertNothingKept() {
    assertWrittenAndHooked(0);
    assertThat(db.count("handrail_idempotency")).as("keys").isZero();
  }
}
