package io.github.handrail.soak;

import static java.util.concurrent.TimeUnit.MINUTES;

import io.github.handrail.soak.Event.Answer;
import io.github.handrail.soak.Event.Attempt;
import io.github.handrail.soak.Event.Stop;
import io.github.handrail.soak.Order.Kind;
import io.github.handrail.soak.Order.Move;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** The load: seeded orders at a fixed pace, which is made up for after an outage. */
final class Clients {
  static final int COUNT = 12;
  static final int TIMEOUT_MILLIS = 2_000;
  private static final int ORDERS_PER_SECOND = 170;
  private static final int REPEATED_AFTER_FAILOVER = 20;

  private final Cluster cluster;
  private final long seed;
  private final long start = Threads.now();
  private final AtomicLong orders = new AtomicLong();
  private final AtomicLong attempts = new AtomicLong();
  private final Queue<UUID> files = new ConcurrentLinkedQueue<>();
  private final List<Thread> threads = new ArrayList<>();
  private final Deque<Order> latest = new ArrayDeque<>();
  private volatile boolean stopping;

  Clients(Cluster cluster, long seed) {
    this.cluster = cluster;
    this.seed = new SplittableRandom(seed).nextLong();
    for (int i = 0; i < COUNT; i++) {
      threads.add(Threads.spawn(this::work));
    }
  }

  /** Returns once each order under way has its definite answer. */
  void stop() throws InterruptedException {
    stopping = true;
    for (Thread thread : threads) {
      thread.join();
    }
  }

  /** The mutations with a key that succeeded last, which a failover is most likely to lose. */
  synchronized List<Order> latestSuccesses() {
    return List.copyOf(latest);
  }

  private synchronized void remember(Order order) {
    latest.addLast(order);
    if (latest.size() > REPEATED_AFTER_FAILOVER) {
      latest.removeFirst();
    }
  }

  void repeat(List<Order> done, Random random) {
    done.forEach(order -> sendUntilDefinite(order, random));
  }

  private void work() {
    while (!stopping) {
      long id = orders.incrementAndGet();
      Threads.pause(start + id * 1_000 / ORDERS_PER_SECOND - Threads.now());
      var random = new Random(new SplittableRandom(seed + id).nextLong());
      Order order = draw(id, random);
      if (order.keyed()) {
        insist(order, random);
      } else {
        send(order, random).join();
      }
    }
  }

  private Order draw(long id, Random random) {
    int lot = random.nextInt(100);
    UUID file = lot < 10 ? files.poll() : null;
    if (file != null) {
      return new Order(id, Kind.DELETE, List.of(), file);
    } else if (lot < 21) {
      return new Order(id, Kind.STORE, List.of(), null);
    } else if (lot >= 92) {
      return new Order(id, Kind.PAYMENT, List.of(), null);
    }
    Kind kind = lot < 31 ? Kind.BATCH : lot < 51 ? Kind.UNKEYED : Kind.TRANSFER;
    int moves = kind == Kind.BATCH ? random.nextInt(2, 5) : 1;
    return new Order(
        id,
        kind,
        Stream.generate(() -> move(Order.tenantOf(id), random)).limit(moves).toList(),
        null);
  }

  private static Move move(int tenant, Random random) {
    int first = tenant * Bank.ACCOUNTS;
    int[] accounts = random.ints(3, first, first + Bank.ACCOUNTS).toArray();
    return new Move(accounts[0], accounts[1], accounts[2], random.nextInt(1, 100));
  }

  /** Some orders are also sent twice. */
  private void insist(Order order, Random random) {
    int lot = random.nextInt(100);
    CompletableFuture<?> twin = lot < 4 ? send(order, random) : null;
    Answer answer = sendUntilDefinite(order, random);
    if (answer.succeeded() && order.kind() != Kind.PAYMENT) {
      remember(order);
    }
    if (twin != null) {
      twin.join();
    } else if (lot < 8) {
      send(order, random).join();
    }
    if (order.kind() == Kind.STORE) {
      answer.stamps().forEach(id -> files.add(UUID.fromString(id)));
    }
  }

  private Answer sendUntilDefinite(Order order, Random random) {
    for (int retry = 0; ; retry++) {
      Optional<Answer> answer = send(order, random).join().filter(Answer::definite);
      if (answer.isPresent()) {
        return answer.get();
      }
      Threads.pause(5L << Math.min(retry, 6));
    }
  }

  private CompletableFuture<Optional<Answer>> send(Order order, Random random) {
    int lot = random.nextInt(100);
    Stop stop = lot < 4 ? Stop.CANCEL : lot < 50 ? Stop.TIMEOUT : Stop.NEVER;
    // The short ones race the commit. The long ones end waits for locks.
    int millis = lot < 6 ? random.nextInt(1, 12) : TIMEOUT_MILLIS;
    Life life = cluster.life(cluster.pick(random));
    return life.call(new Attempt(attempts.incrementAndGet(), life.id, order, stop, millis))
        .orTimeout(2, MINUTES);
  }
}
