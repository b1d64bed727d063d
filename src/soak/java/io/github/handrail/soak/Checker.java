package io.github.handrail.soak;

import static java.util.function.Function.identity;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.github.handrail.soak.Event.Answer;
import io.github.handrail.soak.Event.Attempt;
import io.github.handrail.soak.Event.Charged;
import io.github.handrail.soak.Event.Stop;
import io.github.handrail.soak.Snapshot.Entry;
import io.github.handrail.soak.Snapshot.File;
import io.github.handrail.soak.Snapshot.Step;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** Holds a record against a snapshot. It reads nothing else, and no clock. */
final class Checker {
  enum Rule {
    ACKNOWLEDGED_WRITE_MISSING,
    FAILED_WRITE_PRESENT,
    KEY_APPLIED_TWICE,
    KEY_ANSWERS_DIFFER,
    MONEY_MADE_OR_LOST,
    HOOK_RAN_TWICE,
    HOOK_WITHOUT_COMMIT,
    HOOK_WITHOUT_FIRST_SUCCESS,
    HOOK_MISSING,
    DEAD_BLOB_REMAINS,
    LIVE_BLOB_MISSING,
    UNEXPLAINED_FAILURE,
    KEY_LOST_IN_FAILOVER,
    TIMEOUT_OVERRUN,
    PAYMENT_CHARGED_TWICE,
    PAYMENT_STEP_REPEATED,
    PAYMENT_UNFINISHED,
    QUEUED_WRITE_MISSING,
    QUEUED_WRITE_STRAY,
    WRONG_TENANT
  }

  record Violation(Rule rule, String evidence) {}

  /** Past its timeout, a call may abort and settle its commit. The rest is for a loaded machine. */
  static final int GRACE_MILLIS = 12_000;

  /** After its step has settled, a command tries for this long to record how it ended. */
  private static final int CONCLUDING_MILLIS = 5_000;

  /** The failures that the faults or an overdrawn account can cause in any call. */
  private static final Set<String> EXPECTED =
      Set.of(
          Answer.UNKNOWN,
          "CHECK_VIOLATION",
          "DB_TIMEOUT",
          "DB_UNAVAILABLE",
          "DOWNSTREAM_TIMEOUT",
          "IDEMPOTENCY_IN_FLIGHT",
          "TRANSACTION_CONFLICT");

  /** Something committed. The file store does not say which attempt wrote it: that is null. */
  private record Write(long order, Long attempt, String name, String stamp) {}

  private final History history;
  private final Snapshot snapshot;
  private final List<Violation> violations = new ArrayList<>();

  private Checker(History history, Snapshot snapshot) {
    this.history = history;
    this.snapshot = snapshot;
  }

  static List<Violation> check(History history, Snapshot snapshot) {
    var checker = new Checker(history, snapshot);
    List<Write> writes = checker.writes();
    Map<Long, List<Write>> byOrder = writes.stream().collect(groupingBy(Write::order));
    Map<Long, List<Step>> steps = snapshot.steps().stream().collect(groupingBy(Step::order));
    history.orders.forEach(
        (order, attempts) -> {
          if (attempts.get(0).order().kind() == Order.Kind.PAYMENT) {
            checker.checkPayment(order, steps.getOrDefault(order, List.of()));
          } else {
            checker.checkOrder(attempts, byOrder.getOrDefault(order, List.of()));
          }
        });
    writes.forEach(checker::checkAuthor);
    history.all(Answer.class).forEach(checker::checkReason);
    history.all(Answer.class).forEach(checker::checkDuration);
    checker.checkFailovers();
    checker.checkQueuedWrites();
    checker.checkTenants();
    checker.checkHooks(writes);
    checker.checkMoney();
    checker.checkBlobs();
    return checker.violations;
  }

  private List<Write> writes() {
    List<Write> writes = new ArrayList<>();
    for (Entry entry : snapshot.ledger()) {
      writes.add(new Write(entry.order(), entry.attempt(), entry.name(), entry.stamp()));
    }
    Map<UUID, Long> deletes = new HashMap<>();
    history.all(Attempt.class).forEach(sent -> deletes.put(sent.order().file(), sent.order().id()));
    for (File file : snapshot.files()) {
      writes.add(new Write(file.order(), null, "file", file.id().toString()));
      if (file.deleted()) {
        long order = deletes.getOrDefault(file.id(), -1L);
        writes.add(new Write(order, null, "tombstone", Snapshot.tombstoneStamp(file.id())));
      }
    }
    return writes;
  }

  private void checkOrder(List<Attempt> attempts, List<Write> writes) {
    List<Answer> successes = history.successes(attempts);
    boolean once =
        writes.stream().map(Write::name).distinct().count() == writes.size()
            && successes.stream().filter(answer -> answer.is(Answer.OK)).count() <= 1;
    require(once, Rule.KEY_APPLIED_TWICE, successes, writes);
    checkSameAnswers(successes);
    Set<String> written = writes.stream().map(Write::stamp).collect(toSet());
    for (Answer success : successes) {
      boolean whole = !written.isEmpty() && written.containsAll(success.stamps());
      require(whole, Rule.ACKNOWLEDGED_WRITE_MISSING, success, writes);
      // Anything beyond the answer is the work of a refused fee, unless it is a second application.
      boolean exact = !once || success.stamps().containsAll(written);
      require(exact, Rule.FAILED_WRITE_PRESENT, success, writes);
    }
  }

  /**
   * A payment may run, and even succeed, more than once. Its effects and its answer may not vary.
   */
  private void checkPayment(long order, List<Step> steps) {
    List<Charged> charges = history.charges.getOrDefault(order, List.of());
    require(charges.stream().distinct().count() <= 1, Rule.PAYMENT_CHARGED_TWICE, charges);
    Set<String> names = steps.stream().map(Step::name).collect(toSet());
    require(names.size() == steps.size(), Rule.PAYMENT_STEP_REPEATED, steps);
    // Nothing refuses a payment, and its client never gives up.
    List<Answer> successes = history.successes(history.orders.get(order));
    boolean finished =
        !successes.isEmpty()
            && !charges.isEmpty()
            && names.equals(Set.of(Checkout.BEGIN, Checkout.FINISH));
    require(finished, Rule.PAYMENT_UNFINISHED, order, steps, charges);
    checkSameAnswers(successes);
    List<String> written = steps.stream().map(Step::stamp).toList();
    for (Answer success : successes) {
      require(
          written.containsAll(success.stamps()), Rule.ACKNOWLEDGED_WRITE_MISSING, success, steps);
    }
  }

  private void checkSameAnswers(List<Answer> successes) {
    long answers = successes.stream().map(Answer::stamps).distinct().count();
    require(answers <= 1, Rule.KEY_ANSWERS_DIFFER, successes);
  }

  private void checkFailovers() {
    for (Answer repeat : history.repeatsAcrossFailover()) {
      require(repeat.is(Answer.REPLAYED), Rule.KEY_LOST_IN_FAILOVER, repeat);
    }
  }

  private void checkDuration(Answer answer) {
    Attempt attempt = history.attemptOf(answer);
    int grace =
        GRACE_MILLIS + (attempt.order().kind() == Order.Kind.PAYMENT ? CONCLUDING_MILLIS : 0);
    boolean inTime =
        attempt.stop() != Stop.TIMEOUT || answer.millis() <= attempt.stopMillis() + grace;
    require(inTime, Rule.TIMEOUT_OVERRUN, answer, attempt);
  }

  /** Each ledger entry queued one audit row, which must share its fate. */
  private void checkQueuedWrites() {
    Map<String, Long> rows = snapshot.audit().stream().collect(groupingBy(identity(), counting()));
    for (Entry entry : snapshot.ledger()) {
      require(rows.containsKey(entry.stamp()), Rule.QUEUED_WRITE_MISSING, entry);
    }
    Set<String> entries = snapshot.ledger().stream().map(Entry::stamp).collect(toSet());
    rows.forEach(
        (stamp, count) ->
            require(count == 1 && entries.contains(stamp), Rule.QUEUED_WRITE_STRAY, stamp, count));
  }

  private void checkTenants() {
    for (int tenant = 0; tenant < Tenants.COUNT; tenant++) {
      for (long order : snapshot.residents().get(tenant)) {
        require(
            Order.tenantOf(order) == tenant, Rule.WRONG_TENANT, order, Tenants.database(tenant));
      }
    }
  }

  /** A write comes from a first success, or from an attempt whose outcome nobody was told. */
  private void checkAuthor(Write write) {
    List<Answer> denials = new ArrayList<>();
    for (Attempt attempt : history.orders.getOrDefault(write.order(), List.of())) {
      if (write.attempt() == null || write.attempt() == attempt.id()) {
        Answer answer = history.answerTo(attempt.id()).orElse(null);
        if (answer == null || answer.is(Answer.OK) || answer.is(Answer.UNKNOWN)) {
          return;
        }
        denials.add(answer);
      }
    }
    require(false, Rule.FAILED_WRITE_PRESENT, write, denials);
  }

  private void checkReason(Answer answer) {
    Attempt attempt = history.attemptOf(answer);
    boolean explained =
        answer.succeeded()
            || EXPECTED.contains(answer.code())
            || (answer.is(Answer.CANCELED) && attempt.stop() == Stop.CANCEL)
            || (answer.is("DEADLINE_EXCEEDED") && attempt.stop() == Stop.TIMEOUT);
    require(explained, Rule.UNEXPLAINED_FAILURE, answer, attempt);
  }

  private void checkHooks(List<Write> writes) {
    Map<String, Write> byStamp =
        writes.stream().collect(toMap(Write::stamp, identity(), (a, b) -> a));
    history.hooks.forEach(
        (stamp, runs) -> {
          Write write = byStamp.get(stamp);
          require(runs == 1, Rule.HOOK_RAN_TWICE, stamp);
          require(write != null, Rule.HOOK_WITHOUT_COMMIT, stamp);
          if (write != null && write.attempt() != null) {
            Answer answer = history.answerTo(write.attempt()).orElse(null);
            boolean allowed = answer == null || answer.is(Answer.OK);
            require(allowed, Rule.HOOK_WITHOUT_FIRST_SUCCESS, write, answer);
          }
        });
    // Only transfers are owed a hook: a store has none, and a delete's may be dropped by design.
    history
        .all(Answer.class)
        .filter(answer -> !history.attemptOf(answer).order().moves().isEmpty())
        .filter(history::hooksAreDue)
        .forEach(
            due ->
                require(history.hooks.keySet().containsAll(due.stamps()), Rule.HOOK_MISSING, due));
  }

  /** The ledger's entries add up to nothing, so this holds the total too. */
  private void checkMoney() {
    long[] expected = new long[snapshot.balances().size()];
    Arrays.fill(expected, Bank.OPENING_BALANCE);
    for (Entry entry : snapshot.ledger()) {
      expected[entry.payer()] -= entry.amount();
      expected[entry.payee()] += entry.amount();
    }
    for (int account = 0; account < expected.length; account++) {
      long excess = snapshot.balances().get(account) - expected[account];
      require(excess == 0, Rule.MONEY_MADE_OR_LOST, "account " + account + " is off by " + excess);
    }
  }

  private void checkBlobs() {
    Set<UUID> unclaimed = new HashSet<>(snapshot.blobs());
    for (File file : snapshot.files()) {
      require(file.deleted() || unclaimed.remove(file.id()), Rule.LIVE_BLOB_MISSING, file);
    }
    unclaimed.forEach(blob -> require(false, Rule.DEAD_BLOB_REMAINS, blob));
  }

  private void require(boolean holds, Rule rule, Object... evidence) {
    if (!holds) {
      violations.add(new Violation(rule, Arrays.toString(evidence)));
    }
  }
}
