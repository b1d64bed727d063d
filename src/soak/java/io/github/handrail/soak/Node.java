package io.github.handrail.soak;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;

import com.zaxxer.hikari.HikariDataSource;
import io.github.handrail.CallOptions;
import io.github.handrail.Cancellation;
import io.github.handrail.FailureException;
import io.github.handrail.HandlerContext;
import io.github.handrail.IdempotencyOptions;
import io.github.handrail.Interceptor;
import io.github.handrail.Receipt;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.Status;
import io.github.handrail.example.BlobSweep;
import io.github.handrail.example.DeleteFile;
import io.github.handrail.example.FileInfo;
import io.github.handrail.example.FileStore;
import io.github.handrail.example.FolderBlobStore;
import io.github.handrail.example.StoreFile;
import io.github.handrail.soak.Bank.Posted;
import io.github.handrail.soak.Bank.Transfer;
import io.github.handrail.soak.Event.Answer;
import io.github.handrail.soak.Event.Attempt;
import io.github.handrail.soak.Event.Drained;
import io.github.handrail.soak.Event.Fault;
import io.github.handrail.soak.Event.Gauge;
import io.github.handrail.soak.Event.HookRan;
import io.github.handrail.soak.Event.Swept;
import io.github.handrail.support.Signal;
import io.github.handrail.support.TestDatabase;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One application JVM. It takes attempts on standard input and stops in good order when that ends.
 * It reports on standard output, one write for each line, so what it said outlasts a {@code kill
 * -9} in the pipe.
 */
final class Node {
  static final String URL_VARIABLE = "SOAK_NODE_URL";

  private final int life;
  private final AilingBlobs blobs;
  private final Registry registry;
  private final List<HikariDataSource> pools = new ArrayList<>();
  private final SimpleMeterRegistry meters = new SimpleMeterRegistry();
  private final ScheduledExecutorService cancels = Executors.newSingleThreadScheduledExecutor();
  private final AtomicLong returned = new AtomicLong();

  private Node(int life, Path blobFolder) throws IOException {
    this.life = life;
    blobs = new AilingBlobs(new FolderBlobStore(blobFolder), Node::say);
    for (int tenant = 0; tenant < Tenants.COUNT; tenant++) {
      pools.add(pool(Tenants.url(System.getenv(URL_VARIABLE), tenant)));
    }
    registry =
        Registry.builder()
            .dataSourceFor(request -> pools.get(Tenants.of(request)))
            .meterRegistry(meters)
            .idempotency(IdempotencyOptions.defaults())
            .interceptor(new DeleteHooks())
            .build();
  }

  private static HikariDataSource pool(String url) {
    var pool = new HikariDataSource();
    pool.setDataSource(LostCommits.watch(TestDatabase.driver(url)));
    pool.setMaximumPoolSize(6);
    pool.setConnectionTimeout(1_000);
    // A call's timeout does not cover the pool's test of a connection.
    pool.setValidationTimeout(1_000);
    pool.setInitializationFailTimeout(-1);
    return pool;
  }

  public static void main(String[] args) throws Exception {
    Threads.exitOnUncaughtThrow();
    new Node(Integer.parseInt(args[0]), Path.of(args[1])).serve();
    System.exit(0);
  }

  private void serve() throws IOException, InterruptedException {
    Bank.register(registry, Node::say);
    Checkout.register(registry, Node::say);
    BlobSweep sweep = FileStore.register(registry, blobs);
    Threads.spawn(() -> sweepAtStart(sweep));
    Threads.spawn(this::keepReporting);
    ExecutorService workers = Executors.newFixedThreadPool(Clients.COUNT);
    var input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line; (line = input.readLine()) != null; ) {
      Event event = Event.parse(line);
      if (event instanceof Attempt attempt) {
        workers.execute(() -> say(answer(attempt)));
      } else {
        blobs.arm((Fault) event);
      }
    }
    workers.shutdown();
    if (!workers.awaitTermination(2, MINUTES)) {
      throw new IllegalStateException("A call never returned");
    }
    registry.close();
    sayDrained(returned.get());
    pools.forEach(Node::requireNothingBorrowed);
  }

  /** The wait is for a start-up sweep or a purge of keys that is still under way. */
  private static void requireNothingBorrowed(HikariDataSource pool) {
    long deadline = Threads.now() + Signal.PATIENCE.toMillis();
    // A pool that was never used has not started.
    while (pool.isRunning() && pool.getHikariPoolMXBean().getActiveConnections() > 0) {
      if (Threads.now() > deadline) {
        throw new IllegalStateException("A connection was never given back to the pool");
      }
      Threads.pause(50);
    }
  }

  private static void sweepAtStart(BlobSweep sweep) throws IOException {
    try {
      say(new Swept(sweep.runFully().purged()));
    } catch (FailureException hitByAFault) {
      // The next sweep finds the same work.
    }
  }

  private Answer answer(Attempt attempt) {
    Order order = attempt.order();
    long start = Threads.now();
    Result<List<String>> result = call(order, request(attempt), options(attempt));
    long millis = Threads.now() - start;
    long serial = returned.incrementAndGet();
    boolean lost = LostCommits.take();
    if (result instanceof Result.Failure<?> failure) {
      boolean bug = failure.status() == Status.UNHANDLED_EXCEPTION;
      String cause = failure.cause().map(bug ? Node::stackTrace : Throwable::toString).orElse("");
      return new Answer(
          attempt.id(),
          serial,
          failure.code(),
          List.of(),
          failure.retryable(),
          lost,
          cause,
          millis);
    }
    var success = (Result.Success<List<String>>) result;
    String code = success.replayed() ? Answer.REPLAYED : Answer.OK;
    return new Answer(attempt.id(), serial, code, success.value(), false, lost, "", millis);
  }

  private static String stackTrace(Throwable thrown) {
    var text = new StringWriter();
    thrown.printStackTrace(new PrintWriter(text));
    return text.toString();
  }

  private static RequestContext request(Attempt attempt) {
    return RequestContext.builder()
        .userId("client")
        .org(Integer.toString(attempt.order().tenant()), null, null)
        .scopes(FileStore.WRITE)
        .attribute(Attempt.class, attempt)
        .build();
  }

  private CallOptions options(Attempt attempt) {
    Order order = attempt.order();
    var options = CallOptions.defaults().withIdempotencyKey(order.keyed() ? order.key() : null);
    return switch (attempt.stop()) {
      case NEVER -> options;
      case TIMEOUT -> options.withTimeout(Duration.ofMillis(attempt.stopMillis()));
      case CANCEL -> {
        Cancellation cancellation = Cancellation.create();
        var unused = cancels.schedule(cancellation::cancel, attempt.stopMillis(), MILLISECONDS);
        yield options.withCancellation(cancellation);
      }
    };
  }

  private Result<List<String>> call(Order order, RequestContext request, CallOptions options) {
    List<Transfer> transfers =
        IntStream.range(0, order.moves().size())
            .mapToObj(index -> new Transfer(index, order.moves().get(index)))
            .toList();
    String name = Long.toString(order.id());
    return switch (order.kind()) {
      case TRANSFER, UNKEYED ->
          registry.dispatch(transfers.get(0), request, options).map(Node::stamps);
      case BATCH -> registry.dispatchAll(transfers, request, options).map(Node::stamps);
      case PAYMENT ->
          registry.dispatch(new Checkout.Payment(order.id()), request, options).map(Node::stamps);
      case STORE ->
          registry
              .dispatch(new StoreFile.Input(name, name.getBytes(UTF_8)), request, options)
              .map(Node::stamps);
      case DELETE ->
          registry
              .dispatch(new DeleteFile.Input(order.file()), request, options)
              .map(nothing -> List.of(Snapshot.tombstoneStamp(order.file())));
    };
  }

  /** An output of any other shape has no stamps, which the checker reports. */
  private static List<String> stamps(Object output) {
    if (output instanceof List<?> batch) {
      return batch.stream().flatMap(each -> stamps(each).stream()).toList();
    } else if (output instanceof FileInfo file) {
      return List.of(file.id().toString());
    }
    return output instanceof Posted posted ? posted.stamps() : List.of();
  }

  private void keepReporting() throws IOException {
    for (long tick = 0; ; tick++) {
      // Read first: a call hands over its hooks before it returns.
      long serial = returned.get();
      if (registry.awaitHooks(Duration.ofMillis(500))) {
        sayDrained(serial);
      }
      if (life == Cluster.STEADY && tick % 6 == 5) {
        say(measure());
      }
      Threads.pause(500);
    }
  }

  private void sayDrained(long serial) {
    var retries = meters.find("handrail.handler.retried").counters();
    say(new Drained(life, serial, (long) retries.stream().mapToDouble(Counter::count).sum()));
  }

  private static Gauge measure() throws IOException {
    System.gc();
    long heap =
        ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(space -> space.getCollectionUsage() != null)
            .mapToLong(space -> space.getCollectionUsage().getUsed())
            .sum();
    // The kernel also knows of a connection that the pool has forgotten.
    List<String> open;
    try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
      open = descriptors.map(Node::target).toList();
    }
    long sockets = open.stream().filter(target -> target.startsWith("socket:")).count();
    int threads = ManagementFactory.getThreadMXBean().getThreadCount();
    return new Gauge(heap / 1024, threads, open.size(), sockets);
  }

  private static String target(Path descriptor) {
    try {
      return Files.readSymbolicLink(descriptor).toString();
    } catch (IOException closedMeanwhile) {
      return "";
    }
  }

  private static void say(Event event) {
    System.out.writeBytes((event.toJson() + "\n").getBytes(UTF_8));
  }

  /** Reports the file store's hook, which knows nothing of the soak. */
  private static final class DeleteHooks implements Interceptor {
    @Override
    public Result<?> intercept(Invocation invocation) throws Exception {
      return invocation.proceed();
    }

    @Override
    public void aroundHook(Receipt<?, ?> receipt, HandlerContext ctx, Hook hook) throws Exception {
      if (receipt.input() instanceof DeleteFile.Input delete) {
        say(new HookRan(Snapshot.tombstoneStamp(delete.id())));
      }
      hook.run();
    }
  }
}
