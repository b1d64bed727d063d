package io.github.handrail.soak;

import io.github.handrail.soak.Event.Fault;
import io.github.handrail.soak.Event.Promoted;
import io.github.handrail.support.Relay.Mishap;
import io.github.handrail.support.Relay.Trap;
import io.github.handrail.support.Signal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/** A seeded series of faults. Each round has every kind once, in a new order. */
final class Chaos {
  enum Kind {
    KILL_NODE,
    KILL_NODE_IN_COMMIT,
    STOP_NODE,
    KILL_DATABASE,
    FAILOVER,
    /** The standby is down first, so the primary dies with commits that only it has. */
    FAILOVER_TO_STALE_STANDBY,
    SILENCE,
    /** A commit arrives only after its caller has given up on settling it. */
    HOLD_COMMIT,
    DROP_COMMIT_REQUEST,
    DROP_COMMIT_REPLY,
    DELIVER_COMMIT_LATE,
    CUT_CONNECTIONS,
    BLOBS_FAIL,
    BLOBS_HANG
  }

  private static final EnumSet<Kind> HEAVY = EnumSet.range(Kind.KILL_NODE, Kind.HOLD_COMMIT);
  private static final int LONGER_THAN_SETTLING_MILLIS = 6_000;
  private static final int LONGER_THAN_A_TIMEOUT_MILLIS = Clients.TIMEOUT_MILLIS + 1_500;

  /** A call that only the healing ends must be late enough for the checker to object. */
  private static final int SILENCE_MILLIS = Clients.TIMEOUT_MILLIS + Checker.GRACE_MILLIS + 2_000;

  private final Cluster cluster;
  private final Clients clients;
  private final Journal journal;
  private final Random random;
  private final Map<Trap, Fault> unsprung = new HashMap<>();

  private Chaos(Cluster cluster, Clients clients, Journal journal, long seed) {
    this.cluster = cluster;
    this.clients = clients;
    this.journal = journal;
    this.random = new Random(seed);
  }

  /** Runs a series of heavy faults beside one of light faults, and leaves everything up. */
  static void run(Cluster cluster, Clients clients, Journal journal, long seed, Signal over)
      throws IOException, InterruptedException {
    var light = new Chaos(cluster, clients, journal, ~seed);
    Thread beside = Threads.spawn(() -> light.inject(EnumSet.complementOf(HEAVY), 500, over));
    new Chaos(cluster, clients, journal, seed).inject(HEAVY, 9_000, over);
    beside.join();
  }

  private void inject(Set<Kind> kinds, int gapMillis, Signal over)
      throws IOException, InterruptedException {
    List<Kind> round = new ArrayList<>(kinds);
    long start = Threads.now();
    for (int count = 0; ; count++) {
      if (count % round.size() == 0) {
        Collections.shuffle(round, random);
      }
      long due = start + (long) count * gapMillis + random.nextInt(gapMillis / 4, gapMillis);
      do {
        if (over.hasFired()) {
          return;
        }
        Threads.pause(Math.min(due - Threads.now(), 1_000));
      } while (Threads.now() < due);
      strike(new Fault(round.get(count % round.size()), random.nextInt(3_000)));
      recordSprungTraps();
    }
  }

  private void strike(Fault fault) throws IOException, InterruptedException {
    int node = cluster.pick(random);
    int mortal = random.nextInt(Cluster.STEADY + 1, Cluster.NODES);
    switch (fault.kind()) {
      case KILL_NODE -> {
        cluster.life(mortal).kill();
        cluster.restart(mortal);
      }
      case KILL_NODE_IN_COMMIT -> {
        Trap commit = catchCommit(mortal, Mishap.STALL);
        cluster.life(mortal).kill();
        commit.release();
        cluster.restart(mortal);
      }
      case STOP_NODE -> {
        cluster.life(mortal).stop();
        cluster.restart(mortal);
      }
      case KILL_DATABASE -> {
        Trap commit = catchCommit(node, Mishap.STALL);
        Servers.killPrimary();
        commit.release();
        Threads.pause(fault.millis());
        Servers.startPrimary();
      }
      case FAILOVER -> {
        catchCommit(node, Mishap.DROP_REPLY);
        failOver();
      }
      case FAILOVER_TO_STALE_STANDBY -> {
        Servers.killStandby();
        Threads.pause(LONGER_THAN_A_TIMEOUT_MILLIS);
        failOver();
      }
      case SILENCE -> {
        Trap commit = catchCommit(node, Mishap.STALL);
        cluster.silence(node);
        commit.release();
        Threads.pause(SILENCE_MILLIS);
        cluster.endSilence(node);
      }
      case HOLD_COMMIT -> {
        Trap commit = catchCommit(node, Mishap.DELIVER_LATE);
        Threads.pause(LONGER_THAN_SETTLING_MILLIS);
        commit.release();
      }
      case DROP_COMMIT_REQUEST -> setTrap(node, Mishap.DROP_REQUEST, fault);
      case DROP_COMMIT_REPLY -> setTrap(node, Mishap.DROP_REPLY, fault);
      case DELIVER_COMMIT_LATE -> {
        Trap commit = setTrap(node, Mishap.DELIVER_LATE, fault);
        Threads.pause(150);
        commit.release();
      }
      case CUT_CONNECTIONS -> {
        if (cluster.cutConnections(node)) {
          journal.add(fault);
        }
      }
      case BLOBS_FAIL, BLOBS_HANG -> cluster.life(node).tell(fault);
    }
    // Only a fault that hits is recorded: a trap once it has sprung, a blob store's by its node.
    if (HEAVY.contains(fault.kind())) {
      journal.add(fault);
    }
  }

  private void failOver() throws IOException {
    Servers.killPrimary();
    List<Order> acknowledged = clients.latestSuccesses();
    Servers.promoteStandby();
    journal.add(new Promoted());
    // Retries draw a varying count of numbers, which must not shift the series of faults.
    clients.repeat(acknowledged, new Random(random.nextLong()));
  }

  /** Does not wait for the commit, which a heavy fault can keep away for long. */
  private Trap setTrap(int node, Mishap mishap, Fault fault) {
    Trap trap = cluster.relay(node).atNextCommit(mishap);
    unsprung.put(trap, fault);
    return trap;
  }

  private void recordSprungTraps() {
    for (Trap trap : List.copyOf(unsprung.keySet())) {
      if (trap.sprung().hasFired()) {
        journal.add(unsprung.remove(trap));
      }
    }
  }

  private Trap catchCommit(int node, Mishap mishap) {
    Trap trap = cluster.relay(node).atNextCommit(mishap);
    trap.sprung().await();
    return trap;
  }
}
