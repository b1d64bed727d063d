package io.github.handrail.tutorial;

import io.github.handrail.BaseHandler;
import io.github.handrail.CallOptions;
import io.github.handrail.HandlerContext;
import io.github.handrail.HandlerOptions;
import io.github.handrail.IdempotencyOptions;
import io.github.handrail.InputError;
import io.github.handrail.Receipt;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.ScopeRequirement;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.h2.jdbcx.JdbcConnectionPool;

public class Bank {
  static final String TABLE =
      """
      create table accounts (
        id varchar primary key,
        balance bigint not null,
        constraint no_overdraft check (balance >= 0))
      """;

  static JdbcConnectionPool openDatabase(String name) throws SQLException {
    var pool = JdbcConnectionPool.create("jdbc:h2:mem:" + name, "", "");
    try (var connection = pool.getConnection();
        var statement = connection.createStatement()) {
      statement.execute(TABLE);
    }
    return pool;
  }

  public static void main(String[] args) throws SQLException {
    JdbcConnectionPool pool = openDatabase("bank");
    firstHandler(pool);
    scopes(pool);
    failures(pool);
    hook(pool);
    key(pool);
    metersAndTraces(pool);
    shutdown(pool);
  }

  static class OpenAccount extends BaseHandler<String, Void> {
    @Override
    protected Result<Void> execute(String id, HandlerContext ctx) throws SQLException {
      ctx.queueWrite("insert into accounts values (?, 0)", id);
      return Result.ok();
    }
  }

  static void firstHandler(DataSource pool) {
    try (Registry registry = Registry.builder().dataSource(pool).build()) {
      OpenAccount open = registry.register(new OpenAccount());
      System.out.println("open: " + open.handle("a1", RequestContext.anonymous()).status());
      System.out.println("open again: " + open.handle("a1", RequestContext.anonymous()).status());
    }
  }

  record Amount(String account, long cents) {}

  static final RequestContext TELLER =
      RequestContext.builder().userId("ada").scopes("accounts.write").build();

  static class Deposit extends BaseHandler<Amount, Long> {
    @Override
    protected HandlerOptions defaultOptions() {
      return HandlerOptions.mutation().withScopes(ScopeRequirement.anyOf("accounts.write"));
    }

    @Override
    protected Result<Long> execute(Amount input, HandlerContext ctx) throws SQLException {
      return add(ctx, input.account(), input.cents());
    }
  }

  static Result<Long> add(HandlerContext ctx, String account, long cents) throws SQLException {
    ctx.queueWrite("update accounts set balance = balance + ? where id = ?", cents, account);
    try (var read =
        ctx.connection().prepareStatement("select balance from accounts where id = ?")) {
      read.setString(1, account);
      var row = read.executeQuery();
      return row.next() ? Result.ok(row.getLong(1)) : Result.notFound("No such account.");
    }
  }

  static void scopes(DataSource pool) {
    try (Registry registry = Registry.builder().dataSource(pool).build()) {
      Deposit deposit = registry.register(new Deposit());
      var visitor = RequestContext.builder().userId("eve").build();
      System.out.println("visitor: " + deposit.handle(new Amount("a1", 100), visitor).status());
      System.out.println("teller: " + deposit.handleOrThrow(new Amount("a1", 100), TELLER));
    }
  }

  static class Withdraw extends BaseHandler<Amount, Long> {
    @Override
    protected HandlerOptions defaultOptions() {
      return HandlerOptions.mutation().withScopes(ScopeRequirement.anyOf("accounts.write"));
    }

    @Override
    protected List<InputError> validate(Amount input) {
      return input.cents() > 0 ? List.of() : List.of(new InputError("/cents", "must be over 0"));
    }

    @Override
    protected Result<Long> execute(Amount input, HandlerContext ctx) throws SQLException {
      return add(ctx, input.account(), -input.cents());
    }

    @Override
    protected Result.Failure<Long> mapFailure(Result.Failure<Long> failure) {
      boolean overdrawn = failure.constraint().filter("no_overdraft"::equalsIgnoreCase).isPresent();
      return overdrawn ? failure.withCode("NO_FUNDS", "The balance is too low.") : failure;
    }
  }

  static String describe(Result<Long> result) {
    return result.fold(
        balance -> "balance " + balance, failure -> failure.status().http() + " " + failure.code());
  }

  static void failures(DataSource pool) {
    try (Registry registry = Registry.builder().dataSource(pool).build()) {
      Withdraw withdraw = registry.register(new Withdraw());
      System.out.println(describe(withdraw.handle(new Amount("a1", -5), TELLER)));
      System.out.println(describe(withdraw.handle(new Amount("b2", 5), TELLER)));
      System.out.println(describe(withdraw.handle(new Amount("a1", 500), TELLER)));
      System.out.println(describe(withdraw.handle(new Amount("a1", 30), TELLER)));
    }
  }

  static class WithdrawAndNotify extends Withdraw {
    private final Consumer<String> mail;

    WithdrawAndNotify(Consumer<String> mail) {
      this.mail = mail;
    }

    @Override
    protected void afterCommit(Receipt<Amount, Long> receipt, HandlerContext ctx) {
      mail.accept("Mail: " + receipt.input().account() + " has " + receipt.output() + " left");
    }
  }

  static void hook(DataSource pool) {
    try (Registry registry = Registry.builder().dataSource(pool).build()) {
      Withdraw withdraw = registry.register(new WithdrawAndNotify(System.out::println));
      System.out.println("too much: " + describe(withdraw.handle(new Amount("a1", 500), TELLER)));
      withdraw.handleOrThrow(new Amount("a1", 10), TELLER);
    }
  }

  static void key(DataSource pool) {
    var keys = IdempotencyOptions.defaults().withCreateTable(true);
    try (Registry registry = Registry.builder().dataSource(pool).idempotency(keys).build()) {
      Withdraw withdraw = registry.register(new Withdraw());
      var call = CallOptions.defaults().withIdempotencyKey("7c1e");
      System.out.println("first: " + describe(withdraw.handle(new Amount("a1", 10), TELLER, call)));
      System.out.println("retry: " + describe(withdraw.handle(new Amount("a1", 10), TELLER, call)));
      System.out.println("other: " + describe(withdraw.handle(new Amount("a1", 20), TELLER, call)));
    }
  }

  static void metersAndTraces(DataSource pool) {
    var meters = new SimpleMeterRegistry();
    var spans = InMemorySpanExporter.create();
    var tracer =
        SdkTracerProvider.builder().addSpanProcessor(SimpleSpanProcessor.create(spans)).build();
    Registry.Builder builder =
        Registry.builder()
            .dataSource(pool)
            .meterRegistry(meters)
            .openTelemetry(OpenTelemetrySdk.builder().setTracerProvider(tracer).build());
    try (Registry registry = builder.build()) {
      registry.register(new Deposit()).handleOrThrow(new Amount("a1", 5), TELLER);
    }
    var succeeded = meters.get("handrail.handler.succeeded").tag("handler", "Deposit").counter();
    System.out.println("deposits: " + succeeded.count());
    spans.getFinishedSpanItems().forEach(span -> System.out.println("span: " + span.getName()));
  }

  static void shutdown(JdbcConnectionPool pool) {
    Registry registry =
        Registry.builder().dataSource(pool).shutdownGrace(Duration.ofSeconds(10)).build();
    Withdraw withdraw = registry.register(new WithdrawAndNotify(System.out::println));
    withdraw.handleOrThrow(new Amount("a1", 15), TELLER);

    registry.close(); // Waits for the mail.
    System.out.println("too late: " + describe(withdraw.handle(new Amount("a1", 1), TELLER)));
    pool.dispose();
  }
}
