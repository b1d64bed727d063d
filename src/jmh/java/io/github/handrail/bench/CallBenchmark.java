package io.github.handrail.bench;

import java.util.concurrent.atomic.LongAdder;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.Blackhole;

/** One successful call on the stub database. */
public class CallBenchmark extends Timed {
  // Half of Handrail's default hook capacity, so that no contender waits for room.
  private static final int BURST = 5_000;

  @Param({
    Contender.HANDRAIL,
    Contender.HAND_WRITTEN,
    Contender.PIPELINR,
    Contender.LEAN_SPRING,
    Contender.LEAN_AXON,
    Contender.ANNOTATED_SPRING
  })
  public String subject;

  private final StubDatabase database = StubDatabase.create();
  private final LongAdder hooks = new LongAdder();
  private Rig rig;
  private Contender contender;
  private boolean traced;
  private long calls;
  private long spans;

  @Setup
  public void start(BenchmarkParams params) {
    rig = new Rig(database, Rig.Work.NONE);
    traced = params.getBenchmark().endsWith(".traced");
    if (traced) {
      rig = new Tracing(span -> spans++).applyTo(rig);
    } else if (params.getBenchmark().endsWith(".hooked")) {
      rig = rig.withHook(input -> hooks.increment());
    }
    contender = Contender.create(subject, rig);
  }

  @Benchmark
  public String plain() throws Exception {
    calls++;
    return contender.call(Rig.INPUT);
  }

  /** With the tracing SDK and Prometheus. */
  @Benchmark
  public String traced() throws Exception {
    return plain();
  }

  /** A burst of calls, until the last of their hooks has run. */
  @Benchmark
  @OperationsPerInvocation(BURST)
  @Warmup(iterations = 11) // The compiler has to share the cores with the workers.
  public void hooked(Blackhole outputs) throws Exception {
    for (int i = 0; i < BURST; i++) {
      outputs.consume(plain());
    }
    Verify.reaches("finished hooks", calls, hooks::sum);
  }

  @TearDown(Level.Iteration)
  public void check() {
    Verify.equal("commits", calls, database.commits());
    Verify.equal("spans", traced ? calls : 0, spans);
    Verify.metered(rig, calls);
  }

  @TearDown
  public void stop() {
    contender.close();
  }
}
