package io.github.handrail.soak;

import io.github.handrail.soak.Event.Silence;
import io.github.handrail.support.Relay;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;

/** Three nodes, each behind a relay of its own on the way to PgBouncer. */
final class Cluster {
  static final int NODES = 3;

  /** The node, and its one life, that is never stopped, so that a leak has time to show. */
  static final int STEADY = 0;

  private final List<Relay> relays = new ArrayList<>();
  private final List<Life> lives = new CopyOnWriteArrayList<>();
  private final Path blobs;
  private final Journal journal;
  private int births;
  private Relay silent;

  Cluster(String url, Path blobs, Journal journal) throws IOException {
    this.blobs = blobs;
    this.journal = journal;
    for (int node = 0; node < NODES; node++) {
      relays.add(new Relay(url));
      lives.add(start(node));
    }
    lives.forEach(Life::awaitReady);
  }

  private Life start(int node) throws IOException {
    return new Life(births++, relay(node).url(), blobs, journal);
  }

  void restart(int node) throws IOException {
    lives.set(node, start(node));
    life(node).awaitReady();
  }

  Life life(int node) {
    return lives.get(node);
  }

  Relay relay(int node) {
    return relays.get(node);
  }

  synchronized void silence(int node) {
    silent = relay(node);
    silent.goSilent();
    journal.add(new Silence(life(node).id, true));
  }

  synchronized void endSilence(int node) {
    journal.add(new Silence(life(node).id, false));
    relay(node).endSilence();
    silent = null;
  }

  /** Spares a silent node, whose calls must end with no help. Returns whether it cut. */
  synchronized boolean cutConnections(int node) {
    if (relay(node).equals(silent)) {
      return false;
    }
    relay(node).cutAll();
    return true;
  }

  /** Picks a node that is up. It draws one number whichever are down. */
  int pick(Random random) {
    int node = random.nextInt(NODES);
    return life(node).isUp() ? node : STEADY;
  }

  void stop() throws InterruptedException {
    for (Life life : lives) {
      life.stop();
    }
    relays.forEach(Relay::close);
  }
}
