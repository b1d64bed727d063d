package io.github.handrail.soak;

import io.github.handrail.soak.Event.Answer;
import io.github.handrail.soak.Event.Attempt;
import io.github.handrail.soak.Event.Drained;
import io.github.handrail.soak.Event.HookRan;
import io.github.handrail.soak.Event.Stop;
import io.github.handrail.soak.Snapshot.Entry;
import io.github.handrail.soak.Snapshot.File;
import io.github.handrail.soak.Snapshot.Step;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.UUID;

/** A made-up run of one node and two accounts. Each write belongs to the latest attempt. */
final class Story {
  private final List<Event> events = new ArrayList<>();
  private final Snapshot snapshot = Snapshot.empty(new HashSet<>());
  private long attempt;
  private long order;

  Story() {
    snapshot.balances().addAll(List.of(Bank.OPENING_BALANCE, Bank.OPENING_BALANCE));
    snapshot.residents().addAll(List.of(new ArrayList<>(), new ArrayList<>()));
  }

  Story add(Event event) {
    events.add(event);
    return this;
  }

  Story send(Order sent) {
    order = sent.id();
    return add(new Attempt(++attempt, 0, sent, Stop.NEVER, 0));
  }

  Story call(Order sent, String code, String... stamps) {
    return send(sent).add(new Answer(attempt, attempt, code, List.of(stamps), false, false, "", 0));
  }

  Story timedOut(Order sent, int timeout, long millis) {
    add(new Attempt(++attempt, 0, sent, Stop.TIMEOUT, timeout));
    return add(
        new Answer(attempt, attempt, "DEADLINE_EXCEEDED", List.of(), true, false, "", millis));
  }

  Story step(String name, String stamp) {
    snapshot.steps().add(new Step(order, name, stamp));
    return this;
  }

  Story hooks(String... stamps) {
    Arrays.stream(stamps).map(HookRan::new).forEach(events::add);
    return this;
  }

  Story drained() {
    return add(new Drained(0, attempt, 0));
  }

  Story wrote(String name, String stamp) {
    snapshot.audit().add(stamp);
    snapshot.ledger().add(new Entry(order, attempt, name, stamp, 0, 1, 10));
    return credit(0, -10).credit(1, 10);
  }

  Story credit(int account, long amount) {
    snapshot.balances().set(account, snapshot.balances().get(account) + amount);
    return this;
  }

  Story file(UUID id, boolean deleted) {
    snapshot.files().add(new File(id, order, deleted));
    return this;
  }

  Story blob(UUID id) {
    snapshot.blobs().add(id);
    return this;
  }

  History history() {
    return new History(events);
  }

  Snapshot snapshot() {
    return snapshot;
  }
}
