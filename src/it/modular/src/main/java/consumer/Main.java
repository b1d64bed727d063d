package consumer;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.handrail.BaseHandler;
import io.github.handrail.CallOptions;
import io.github.handrail.HandlerContext;
import io.github.handrail.HandlerOptions;
import io.github.handrail.IdempotencyOptions;
import io.github.handrail.Receipt;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.testing.TestRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.h2.jdbcx.JdbcConnectionPool;

public final class Main {
  record Greeting(String name) {}

  static final class Greet extends BaseHandler<Greeting, Greeting> {
    final List<String> greeted = new ArrayList<>();

    @Override
    protected HandlerOptions defaultOptions() {
      return HandlerOptions.mutation().withJsonDispatch(true);
    }

    @Override
    protected Result<Greeting> execute(Greeting input, HandlerContext ctx) throws SQLException {
      ctx.connection().setSavepoint();
      return Result.ok(input);
    }

    @Override
    protected void afterCommit(Receipt<Greeting, Greeting> receipt, HandlerContext ctx) {
      greeted.add(receipt.output().name());
    }
  }

  public static void main(String[] args) {
    expect("io.github.handrail", Registry.class.getModule().getName());
    expect(Optional.empty(), ModuleLayer.boot().findModule("spring.core"));
    // As a migration tool looks for it.
    String ddl = "io/github/handrail/schema/h2/R__handrail_idempotency.sql";
    expect(true, ClassLoader.getSystemResource(ddl) != null);

    var request = RequestContext.builder().userId("u1").build();
    var meters = new SimpleMeterRegistry();
    var greet = new Greet();
    try (Registry registry =
        Registry.builder()
            .dataSource(JdbcConnectionPool.create("jdbc:h2:mem:app", "", ""))
            .meterRegistry(meters)
            .idempotency(IdempotencyOptions.defaults().withCreateTable(true))
            .build()) {
      registry.register(greet);
      var keyed = CallOptions.defaults().withIdempotencyKey("k1");
      byte[] json = "{\"name\":\"ada\"}".getBytes(UTF_8);
      for (int i = 0; i < 2; i++) {
        expect(
            new Greeting("ada"),
            registry.dispatchJson("Greet", json, request, keyed).orElseThrow());
      }
    }
    expect(List.of("ada"), greet.greeted);
    expect(1.0, meters.get("handrail.handler.replayed").counter().count());

    try (TestRegistry test = TestRegistry.create()) {
      test.register(new Greet()).handle(new Greeting("bob"), request).orElseThrow();
      expect(1, test.runHooks().size());
    }
  }

  private static void expect(Object expected, Object actual) {
    if (!expected.equals(actual)) {
      throw new AssertionError("Expected " + expected + ", but got " + actual);
    }
  }
}
