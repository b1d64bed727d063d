package io.github.handrail.bench;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.encoder.PatternLayoutEncoder;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.OutputStreamAppender;
import com.zaxxer.hikari.HikariDataSource;
import io.github.handrail.CallOptions;
import io.github.handrail.IdempotencyOptions;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.Status;
import io.github.handrail.bench.Carts.Cart;
import io.github.handrail.bench.Carts.Checkout;
import io.github.handrail.bench.Carts.Ending;
import io.github.handrail.spring.SpringTransactions;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Threads;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.support.JdbcTransactionManager;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.json.JsonMapper;

/** Handrail's other paths. A subject is a path's name, with a size after a colon if it has one. */
public class WidthBenchmark extends Timed {
  private static final RequestContext REQUEST =
      RequestContext.builder().userId(Rig.USER).scopes(Rig.SCOPE).build();

  @Param("handle")
  public String subject;

  private final StubDatabase database = StubDatabase.create();
  private final Rig rig = new Rig(database, Rig.Work.NONE);
  private final Checkout checkout = new Checkout();
  private final LongAdder calls = new LongAdder();
  private final Logger logger = (Logger) LoggerFactory.getLogger(Checkout.class);
  private HikariDataSource h2;
  private Registry registry;
  private Supplier<Result<?>> call;
  private Status expected = Status.OK;
  private int commitsPerCall = 1;
  private int linesPerCall;
  private long lines;

  @Setup
  public void start() {
    String[] parts = subject.split(":", 2);
    String path = parts[0];
    Registry.Builder builder = path.equals("spring") ? underSpring(rig) : WithHandrail.builder(rig);
    if (path.equals("replay")) {
      h2 = H2Benchmark.inMemory();
      builder.dataSource(h2).idempotency(IdempotencyOptions.defaults().withCreateTable(true));
    }
    registry = builder.build();
    registry.register(checkout);
    call = prepare(path, parts.length == 1 ? 1 : Integer.parseInt(parts[1]));
  }

  static Registry.Builder underSpring(Rig rig) {
    var manager = new JdbcTransactionManager(rig.dataSource());
    return WithHandrail.builder(rig).transactions(SpringTransactions.of(manager, rig.dataSource()));
  }

  private Supplier<Result<?>> prepare(String path, int size) {
    Cart small = Cart.of(Ending.OK, 0, 1);
    return switch (path) {
      case "handle", "spring" -> () -> checkout.handle(small, REQUEST);
      case "dispatch" -> {
        for (int i = 1; i < size; i++) {
          registry.register(Carts.bystander());
        }
        yield () -> registry.dispatch(small, REQUEST);
      }
      case "timeout" -> handling(small, CallOptions.defaults().withTimeout(Duration.ofSeconds(30)));
      case "denied" -> failing(Status.FORBIDDEN, small, RequestContext.anonymous());
      case "returned" -> failing(Status.NOT_FOUND, Cart.of(Ending.RETURN_FAILURE, 0, 1), REQUEST);
      case "thrown" -> {
        formatAndDiscardLog(0); // Repeats are summarised.
        yield failing(Status.UNHANDLED_EXCEPTION, Cart.of(Ending.THROW, 0, 1), REQUEST);
      }
      case "nested" -> handling(Cart.of(Ending.OK, size, 1), CallOptions.defaults());
      case "batch" -> {
        List<Cart> batch = Collections.nCopies(size, small);
        yield () -> registry.dispatchAll(batch, REQUEST);
      }
      case "logged" -> {
        formatAndDiscardLog(2);
        yield handling(Cart.of(Ending.OK, 0, size), CallOptions.defaults().withLogInput(true));
      }
      case "replay" -> replaying(Cart.of(Ending.OK, 0, size));
      case "json" -> {
        byte[] json = json(size);
        yield () -> registry.dispatchJson("Checkout", json, REQUEST);
      }
      case "jackson" -> {
        commitsPerCall = 0;
        byte[] json = json(size);
        ObjectReader reader = new JsonMapper().readerFor(Cart.class);
        yield () -> Result.ok(reader.<Cart>readValue(json));
      }
      default -> throw new IllegalArgumentException("There is no path " + path);
    };
  }

  private Supplier<Result<?>> handling(Cart cart, CallOptions options) {
    return () -> checkout.handle(cart, REQUEST, options);
  }

  private Supplier<Result<?>> failing(Status status, Cart cart, RequestContext request) {
    expected = status;
    commitsPerCall = 0;
    return () -> checkout.handle(cart, request);
  }

  private Supplier<Result<?>> replaying(Cart cart) {
    commitsPerCall = 0;
    var keyed = handling(cart, CallOptions.defaults().withIdempotencyKey("key"));
    Verify.equal("the first call", Status.OK, keyed.get().status());
    return keyed;
  }

  /** Returns the JSON of the largest cart that fits in about this many bytes, and no more. */
  private static byte[] json(int bytes) {
    var mapper = new JsonMapper();
    int empty = mapper.writeValueAsBytes(Cart.of(Ending.OK, 0, 0)).length;
    double line = (mapper.writeValueAsBytes(Cart.of(Ending.OK, 0, 2)).length - empty + 1) / 2.0;
    return mapper.writeValueAsBytes(Cart.of(Ending.OK, 0, (int) ((bytes - empty) / line)));
  }

  private void formatAndDiscardLog(int expectedLines) {
    linesPerCall = expectedLines;
    var encoder = new PatternLayoutEncoder();
    encoder.setContext(logger.getLoggerContext());
    encoder.setPattern("%d %level [%thread] %logger %mdc %msg%n");
    encoder.start();
    var appender =
        new OutputStreamAppender<ILoggingEvent>() {
          @Override
          protected void append(ILoggingEvent event) {
            lines++;
            super.append(event);
          }
        };
    appender.setContext(logger.getLoggerContext());
    appender.setEncoder(encoder);
    appender.setOutputStream(OutputStream.nullOutputStream());
    appender.start();
    logger.addAppender(appender);
    logger.setLevel(ch.qos.logback.classic.Level.DEBUG);
  }

  @Benchmark
  public Result<?> oneThread() {
    calls.increment();
    Result<?> result = call.get();
    Verify.equal("status", expected, result.status());
    return result;
  }

  @Benchmark
  @Threads(2)
  public Result<?> twoThreads() {
    return oneThread();
  }

  @TearDown(Level.Iteration)
  public void check() {
    Verify.equal("commits", calls.sum() * commitsPerCall, database.commits());
    Verify.equal("every call was logged", true, lines >= calls.sum() * linesPerCall);
    Verify.equal("anything was logged", logger.iteratorForAppenders().hasNext(), lines > 0);
    long replays = Verify.count(rig.meters(), "handrail.handler.replayed");
    Verify.equal("replays", h2 == null ? 0 : calls.sum(), replays);
  }

  @TearDown
  public void stop() {
    logger.detachAndStopAllAppenders();
    logger.setLevel(null);
    registry.close();
    if (h2 != null) {
      h2.close();
    }
  }
}
