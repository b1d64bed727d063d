package io.github.handrail.soak;

import static io.github.handrail.soak.Checker.Rule.ACKNOWLEDGED_WRITE_MISSING;
import static io.github.handrail.soak.Checker.Rule.DEAD_BLOB_REMAINS;
import static io.github.handrail.soak.Checker.Rule.FAILED_WRITE_PRESENT;
import static io.github.handrail.soak.Checker.Rule.HOOK_MISSING;
import static io.github.handrail.soak.Checker.Rule.HOOK_RAN_TWICE;
import static io.github.handrail.soak.Checker.Rule.HOOK_WITHOUT_COMMIT;
import static io.github.handrail.soak.Checker.Rule.HOOK_WITHOUT_FIRST_SUCCESS;
import static io.github.handrail.soak.Checker.Rule.KEY_ANSWERS_DIFFER;
import static io.github.handrail.soak.Checker.Rule.KEY_APPLIED_TWICE;
import static io.github.handrail.soak.Checker.Rule.KEY_LOST_IN_FAILOVER;
import static io.github.handrail.soak.Checker.Rule.LIVE_BLOB_MISSING;
import static io.github.handrail.soak.Checker.Rule.MONEY_MADE_OR_LOST;
import static io.github.handrail.soak.Checker.Rule.PAYMENT_CHARGED_TWICE;
import static io.github.handrail.soak.Checker.Rule.PAYMENT_STEP_REPEATED;
import static io.github.handrail.soak.Checker.Rule.PAYMENT_UNFINISHED;
import static io.github.handrail.soak.Checker.Rule.QUEUED_WRITE_MISSING;
import static io.github.handrail.soak.Checker.Rule.QUEUED_WRITE_STRAY;
import static io.github.handrail.soak.Checker.Rule.TIMEOUT_OVERRUN;
import static io.github.handrail.soak.Checker.Rule.UNEXPLAINED_FAILURE;
import static io.github.handrail.soak.Checker.Rule.WRONG_TENANT;
import static io.github.handrail.soak.Event.Answer.CANCELED;
import static io.github.handrail.soak.Event.Answer.OK;
import static io.github.handrail.soak.Event.Answer.REPLAYED;
import static io.github.handrail.soak.Event.Answer.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.soak.Checker.Rule;
import io.github.handrail.soak.Checker.Violation;
import io.github.handrail.soak.Event.Charged;
import io.github.handrail.soak.Event.Promoted;
import io.github.handrail.soak.Order.Kind;
import io.github.handrail.soak.Order.Move;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** Feeds the checker small records, each with one thing wrong. */
class CheckerTest {
  private static final UUID FILE = new UUID(0, 1);
  private static final String TOMBSTONE = Snapshot.tombstoneStamp(FILE);
  private static final Order PAY =
      new Order(1, Kind.TRANSFER, List.of(new Move(0, 1, 1, 10)), null);
  private static final Order STORE = new Order(2, Kind.STORE, List.of(), null);
  private static final Order DELETE = new Order(3, Kind.DELETE, List.of(), FILE);
  private static final Order PAYMENT = new Order(4, Kind.PAYMENT, List.of(), null);
  private static final Charged CHARGE = new Charged(PAYMENT.id(), new UUID(0, 2));

  private final Story story = new Story();

  @Test
  void acceptsAFailureThenASuccessThenAReplay() {
    story.call(PAY, "DB_UNAVAILABLE");
    story.call(PAY, OK, "pay", "fee").wrote("Pay", "pay").wrote("Fee", "fee").hooks("pay", "fee");
    story.call(PAY, REPLAYED, "pay", "fee").drained();
    assertBreaks();
  }

  @Test
  void acceptsAnUnknownOutcomeWithOrWithoutItsWrite() {
    story.call(PAY, UNKNOWN).drained();
    assertBreaks();
    story.wrote("Pay", "pay").call(PAY, REPLAYED, "pay").drained();
    assertBreaks();
  }

  @Test
  void acceptsTheWriteAndTheHookOfACallWithNoAnswer() {
    story.send(PAY).wrote("Pay", "pay").hooks("pay");
    assertBreaks();
  }

  @Test
  void findsAnAcknowledgedWriteMissing() {
    story.call(PAY, OK, "pay", "fee").wrote("Pay", "pay");
    assertBreaks(ACKNOWLEDGED_WRITE_MISSING);
  }

  @Test
  void findsAReplayOfNothing() {
    story.call(PAY, "DB_UNAVAILABLE").call(PAY, REPLAYED);
    assertBreaks(ACKNOWLEDGED_WRITE_MISSING);
  }

  @Test
  void findsAnAcknowledgedDeleteMissing() {
    storeFile(false).blob(FILE).call(DELETE, OK, TOMBSTONE);
    assertBreaks(ACKNOWLEDGED_WRITE_MISSING);
  }

  @Test
  void findsTheWriteOfAFailedCallEvenWhenARetryReplaysIt() {
    story.call(PAY, "DB_UNAVAILABLE").wrote("Pay", "pay");
    assertBreaks(FAILED_WRITE_PRESENT);
    story.send(PAY).call(PAY, REPLAYED, "pay");
    assertBreaks(FAILED_WRITE_PRESENT);
  }

  @Test
  void findsTheTombstoneOfAFailedDelete() {
    storeFile(true).call(DELETE, "DB_UNAVAILABLE");
    assertBreaks(FAILED_WRITE_PRESENT);
  }

  @Test
  void findsTheWriteOfARefusedNestedCall() {
    story.call(PAY, OK, "pay").wrote("Pay", "pay").wrote("Fee", "fee");
    assertBreaks(FAILED_WRITE_PRESENT);
  }

  @Test
  void findsAKeyAppliedTwice() {
    story.send(PAY).wrote("Pay", "first").call(PAY, OK, "second").wrote("Pay", "second");
    assertBreaks(KEY_APPLIED_TWICE);
  }

  @Test
  void findsTwoFirstSuccessesForOneKey() {
    storeFile(true).call(DELETE, OK, TOMBSTONE).call(DELETE, OK, TOMBSTONE);
    assertBreaks(KEY_APPLIED_TWICE);
  }

  @Test
  void findsTwoAnswersToOneKey() {
    story.call(PAY, OK, "pay", "fee").wrote("Pay", "pay").wrote("Fee", "fee");
    story.call(PAY, REPLAYED, "fee", "pay");
    assertBreaks(KEY_ANSWERS_DIFFER);
  }

  @Test
  void findsMoneyMadeLostOrMovedWithoutAnEntry() {
    story.credit(0, 1);
    assertBreaks(MONEY_MADE_OR_LOST);
    story.credit(1, -1);
    assertBreaks(MONEY_MADE_OR_LOST);
    story.credit(0, -1);
    assertBreaks(MONEY_MADE_OR_LOST);
  }

  @Test
  void findsAHookThatRanTwice() {
    story.call(PAY, OK, "pay").wrote("Pay", "pay").hooks("pay", "pay");
    assertBreaks(HOOK_RAN_TWICE);
  }

  @Test
  void findsTheHookOfARolledBackAttemptWhoseRetryCommitted() {
    story.call(PAY, "TRANSACTION_CONFLICT").hooks("undone");
    story.call(PAY, OK, "pay").wrote("Pay", "pay").hooks("pay");
    assertBreaks(HOOK_WITHOUT_COMMIT);
  }

  @Test
  void findsAHookAfterAnUnknownOutcome() {
    story.call(PAY, UNKNOWN).wrote("Pay", "pay").hooks("pay");
    assertBreaks(HOOK_WITHOUT_FIRST_SUCCESS);
  }

  @Test
  void missesAHookOnlyOnceItsNodeHasStayedUpForIt() {
    story.drained().call(PAY, OK, "pay", "fee").wrote("Pay", "pay").wrote("Fee", "fee");
    story.hooks("pay");
    assertBreaks();
    story.drained();
    assertBreaks(HOOK_MISSING);
  }

  @Test
  void findsTheBlobOfATombstone() {
    storeFile(true).call(DELETE, OK, TOMBSTONE).drained();
    assertBreaks();
    story.blob(FILE);
    assertBreaks(DEAD_BLOB_REMAINS);
  }

  @Test
  void findsABlobWithNoRow() {
    story.blob(FILE);
    assertBreaks(DEAD_BLOB_REMAINS);
  }

  @Test
  void findsALiveFileWithoutItsBlob() {
    storeFile(false);
    assertBreaks(LIVE_BLOB_MISSING);
    story.blob(FILE);
    assertBreaks();
  }

  @Test
  void findsAFailureThatNoFaultExplains() {
    story.call(PAY, "UNHANDLED_EXCEPTION");
    assertBreaks(UNEXPLAINED_FAILURE);
  }

  @Test
  void findsACancelThatNobodyAskedFor() {
    story.call(PAY, CANCELED);
    assertBreaks(UNEXPLAINED_FAILURE);
  }

  @Test
  void findsAKeyThatAFailoverForgot() {
    story.call(PAY, OK, "pay").wrote("Pay", "pay").add(new Promoted()).call(PAY, REPLAYED, "pay");
    assertBreaks();
    story.call(PAY, "CHECK_VIOLATION");
    assertBreaks(KEY_LOST_IN_FAILOVER);
  }

  @Test
  void acceptsThatAFailoverLosesWhatWasNeverAcknowledged() {
    story.call(PAY, UNKNOWN).add(new Promoted()).call(PAY, OK, "pay").wrote("Pay", "pay");
    assertBreaks();
  }

  @Test
  void findsACallThatOutlastedItsTimeout() {
    story.timedOut(PAY, 100, 100 + Checker.GRACE_MILLIS);
    assertBreaks();
    story.timedOut(PAY, 100, 101 + Checker.GRACE_MILLIS);
    assertBreaks(TIMEOUT_OVERRUN);
  }

  @Test
  void findsAResumedPaymentChargedUnderAnotherKey() {
    finishPayment().add(CHARGE).call(PAYMENT, OK, "begun", "finished");
    assertBreaks();
    story.add(new Charged(PAYMENT.id(), new UUID(0, 3)));
    assertBreaks(PAYMENT_CHARGED_TWICE);
  }

  @Test
  void findsARepeatedStep() {
    finishPayment().step(Checkout.BEGIN, "again");
    assertBreaks(PAYMENT_STEP_REPEATED);
  }

  @Test
  void findsAPaymentLeftHalfDone() {
    story.send(PAYMENT).step(Checkout.BEGIN, "begun").add(CHARGE);
    assertBreaks(PAYMENT_UNFINISHED);
  }

  @Test
  void findsAPaymentWhoseAnswerNamesALostStep() {
    finishPayment().call(PAYMENT, REPLAYED, "lost", "finished");
    assertBreaks(KEY_ANSWERS_DIFFER, ACKNOWLEDGED_WRITE_MISSING);
  }

  @Test
  void findsAQueuedWriteMissing() {
    story.call(PAY, OK, "pay").wrote("Pay", "pay").snapshot().audit().clear();
    assertBreaks(QUEUED_WRITE_MISSING);
  }

  @Test
  void findsAQueuedWriteSentTwice() {
    story.call(PAY, OK, "pay").wrote("Pay", "pay").snapshot().audit().add("pay");
    assertBreaks(QUEUED_WRITE_STRAY);
  }

  @Test
  void findsTheQueuedWriteOfARefusedNestedCall() {
    story.call(PAY, OK, "pay").wrote("Pay", "pay").snapshot().audit().add("fee");
    assertBreaks(QUEUED_WRITE_STRAY);
  }

  @Test
  void findsARowInAnotherTenantsDatabase() {
    story.snapshot().residents().get(PAY.tenant()).add(PAY.id());
    assertBreaks();
    story.snapshot().residents().get(1 - PAY.tenant()).add(PAY.id());
    assertBreaks(WRONG_TENANT);
  }

  private Story finishPayment() {
    story.call(PAYMENT, OK, "begun", "finished").add(CHARGE);
    return story.step(Checkout.BEGIN, "begun").step(Checkout.FINISH, "finished");
  }

  private Story storeFile(boolean deleted) {
    return story.call(STORE, OK, FILE.toString()).file(FILE, deleted);
  }

  private void assertBreaks(Rule... rules) {
    var violations = Checker.check(story.history(), story.snapshot());
    assertThat(violations.stream().map(Violation::rule).distinct()).containsExactly(rules);
  }
}
