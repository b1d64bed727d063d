package io.github.handrail.soak;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import io.github.handrail.soak.Event.Answer;
import io.github.handrail.soak.Event.Attempt;
import io.github.handrail.soak.Event.Drained;
import io.github.handrail.soak.Event.Fault;
import io.github.handrail.soak.Event.Promoted;
import io.github.handrail.soak.Event.Swept;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What a run put to the test, and the least that it must have for a pass to mean something. */
final class Figures {
  record Figure(String name, long count, long least) {
    boolean tooFew() {
      return count < least;
    }

    @Override
    public String toString() {
      return "%9d  %s%s".formatted(count, name, tooFew() ? ": TOO FEW, needs " + least : "");
    }
  }

  private static final List<String> NEEDED =
      List.of(Answer.REPLAYED, Answer.CANCELED, "DEADLINE_EXCEEDED", "DOWNSTREAM_TIMEOUT");

  private final History history;
  private final List<Figure> figures = new ArrayList<>();

  Figures(History history, int seconds) {
    this.history = history;
    long calls = history.all(Attempt.class).count();
    add("orders", history.orders.size(), 0);
    add("calls", calls, 20L * seconds);
    add("  with no answer", calls - answers(answer -> true), 1);
    Map<String, Long> codes =
        history.all(Answer.class).collect(groupingBy(Answer::code, TreeMap::new, counting()));
    NEEDED.forEach(code -> codes.putIfAbsent(code, 0L));
    codes.forEach((code, count) -> add("  answered " + code, count, NEEDED.contains(code) ? 1 : 0));
    long due = answers(history::hooksAreDue);
    add("first successes on a node that stayed up for their hooks", due, 10L * seconds);
    add("hooks", history.hooks.size(), 10L * seconds);

    long retries = history.drained.values().stream().mapToLong(Drained::conflictRetries).sum();
    add("conflict retries", retries, 1);
    add("lost commits, settled as committed", lostCommits(Answer.OK), 1);
    add("lost commits, settled as not committed", lostCommits("DB_UNAVAILABLE"), 1);
    add("lost commits, settled as a replay", lostCommits(Answer.REPLAYED), 0);
    add("lost commits, unknown despite a key", lostCommits(Answer.UNKNOWN), 0);
    long unkeyed = answers(answer -> answer.commitLost() && !isKeyed(answer));
    add("lost commits with no key", unkeyed, 1);
    add("payments", history.charges.size(), 0);
    add(
        "  resumed after their charge",
        history.charges.values().stream().filter(each -> each.size() > 1).count(),
        1);
    add("failovers", history.all(Promoted.class).count(), 0);
    add("successes repeated after a failover", history.repeatsAcrossFailover().size(), 1);
    add("calls that timed out on a silent network", history.timeoutsInSilence(), 1);
    add("faults", history.all(Fault.class).count(), seconds / 2);
    for (Chaos.Kind kind : Chaos.Kind.values()) {
      add("  " + kind, history.all(Fault.class).filter(fault -> fault.kind() == kind).count(), 1);
    }
  }

  /** Adds what only the end of a run can show. */
  Figures with(Snapshot snapshot) {
    List<String> deletes =
        snapshot.files().stream()
            .filter(file -> file.deleted() && !snapshot.blobs().contains(file.id()))
            .map(file -> Snapshot.tombstoneStamp(file.id()))
            .toList();
    add("deleted files", deletes.size(), 1);
    add("  whose hook was dropped or lost, healed by another sweep", unhooked(deletes.stream()), 0);
    long swept = history.all(Swept.class).mapToLong(Swept::purged).sum();
    add("blobs purged by a start-up sweep or the final one", swept, 0);
    add("ledger entries", snapshot.ledger().size(), 0);
    long lost = unhooked(snapshot.ledger().stream().map(Snapshot.Entry::stamp));
    add("  whose hook went with a killed node or an unknown outcome", lost, 0);
    add("queued audit rows", snapshot.audit().size(), 1);
    for (int tenant = 0; tenant < Tenants.COUNT; tenant++) {
      add(
          "orders with rows in " + Tenants.database(tenant),
          snapshot.residents().get(tenant).size(),
          1);
    }
    return this;
  }

  List<Figure> all() {
    return figures;
  }

  private void add(String name, long count, long least) {
    figures.add(new Figure(name, count, least));
  }

  private long answers(Predicate<Answer> which) {
    return history.all(Answer.class).filter(which).count();
  }

  private long lostCommits(String code) {
    // A payment's answer does not say how the commit of one of its steps was settled.
    return answers(
        answer ->
            answer.commitLost()
                && answer.is(code)
                && isKeyed(answer)
                && history.attemptOf(answer).order().kind() != Order.Kind.PAYMENT);
  }

  private boolean isKeyed(Answer answer) {
    return history.attemptOf(answer).order().keyed();
  }

  private long unhooked(Stream<String> stamps) {
    return stamps.filter(stamp -> !history.hooks.containsKey(stamp)).count();
  }
}
