package io.github.handrail.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.support.Database;
import io.github.handrail.support.Jvm;
import io.github.handrail.support.Signal;
import io.github.handrail.support.Sql;
import io.github.handrail.support.TestDatabase;
import io.github.handrail.support.TestHandler;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class OverloadTest {
  private static final int THREADS = 16;
  private static final int CALLS = 100_000;

  record Upload(int id, String payload) {}

  @Test
  void slowHooksInASmallHeapCostNoCommittedCallItsHook() throws Exception {
    Jvm.Exit exit = Jvm.run(List.of("-Xmx128m", "-XX:+ExitOnOutOfMemoryError"), OverloadTest.class);

    assertThat(exit.code()).as(exit.output()).isZero();
    assertThat(exit.output()).contains("hooks equal commits");
  }

  /** The inputs add up to 200 MB, so an unbounded queue would not fit. */
  public static void main(String[] args) throws Exception {
    var hookRuns = new AtomicIntegerArray(CALLS);
    Set<Long> committed = ConcurrentHashMap.newKeySet();
    var refusals = new CountDownLatch(5 * THREADS);
    try (TestDatabase database = Database.H2.open()) {
      database.execute("create table uploads (id int primary key)");
      try (Registry registry =
          Registry.builder().dataSource(database.pool()).shutdownGrace(Signal.PATIENCE).build()) {
        var handler =
            TestHandler.<Upload, Integer>of(
                    "Upload",
                    (upload, ctx) ->
                        Result.ok(
                            Sql.update(
                                ctx.connection(), "insert into uploads values (?)", upload.id())))
                .afterCommit(
                    (receipt, ctx) -> {
                      // Stalled until calls are being refused, and slow from then on.
                      refusals.await();
                      LockSupport.parkNanos(500_000);
                      hookRuns.incrementAndGet(receipt.input().id());
                    })
                .register(registry);
        var next = new AtomicInteger();
        Runnable client =
            () -> {
              for (int id; (id = next.getAndIncrement()) < CALLS; ) {
                Result<Integer> result =
                    handler.handle(new Upload(id, "x".repeat(2048)), RequestContext.anonymous());
                if (result instanceof Result.Failure<Integer> failure) {
                  assertThat(failure.code()).isEqualTo("HOOKS_SATURATED");
                  refusals.countDown();
                } else {
                  committed.add((long) id);
                }
              }
            };
        Stream.generate(() -> CompletableFuture.runAsync(client, task -> new Thread(task).start()))
            .limit(THREADS)
            .toList()
            .forEach(CompletableFuture::join);
      }
      assertThat(refusals.getCount()).isZero();
      assertThat(new HashSet<>(database.longs("select id from uploads")).equals(committed))
          .isTrue();
      assertThat(
              IntStream.range(0, CALLS)
                  .filter(id -> hookRuns.get(id) != (committed.contains((long) id) ? 1 : 0)))
          .isEmpty();
      System.out.println("hooks equal commits: " + committed.size());
    }
  }
}
